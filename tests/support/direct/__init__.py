"""The table's second back end: `moves.apply`, with no Discord, SQLite or SimCord.

The bot's own cogs turn options into actions, and its own presenter draws the replies. Whatever
needs the log, undo, pings, timers or a split party raises `NeedsRealBot`. Two things
differ unannounced: a request's card mentions no GM, and a spent offer keeps its buttons.
"""
