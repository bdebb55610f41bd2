-- AUTOINCREMENT: a deleted campaign's buttons must never match a new one.
CREATE TABLE campaign (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    guild        INTEGER NOT NULL,
    ruleset      TEXT NOT NULL,
    gms          TEXT NOT NULL,              -- JSON
    revision     INTEGER NOT NULL DEFAULT 0, -- seq of the newest journal entry
    undo_to      INTEGER NOT NULL DEFAULT 0, -- seq of the entry that /undo takes back next
    undone_at    INTEGER NOT NULL DEFAULT 0, -- seq of the newest undo; older buttons are stale
    card_channel INTEGER,
    card_message INTEGER,
    state        TEXT NOT NULL               -- JSON
) STRICT;
CREATE INDEX campaign_by_guild ON campaign (guild);

-- A channel has at most one campaign of each ruleset. Those not playing are parked.
CREATE TABLE channel (
    id       INTEGER NOT NULL,
    ruleset  TEXT NOT NULL,
    campaign INTEGER NOT NULL REFERENCES campaign ON DELETE CASCADE,
    playing  INTEGER NOT NULL,
    PRIMARY KEY (id, ruleset)
) STRICT, WITHOUT ROWID;
CREATE INDEX channel_by_campaign ON channel (campaign);

CREATE TABLE journal (
    campaign    INTEGER NOT NULL REFERENCES campaign ON DELETE CASCADE,
    seq         INTEGER NOT NULL,
    interaction INTEGER,          -- against redelivery
    step        TEXT,             -- against a second press
    actor       INTEGER,
    at          INTEGER NOT NULL, -- Unix time
    clock       INTEGER NOT NULL, -- game time
    rest        INTEGER NOT NULL, -- the rest that was open, or 0
    previous    INTEGER NOT NULL, -- the entry to undo after this one, or 0
    undone      INTEGER NOT NULL,
    about       TEXT NOT NULL,    -- JSON: character ids
    events      TEXT NOT NULL,    -- JSON
    before      TEXT,             -- JSON; NULL if the entry cannot be undone
    UNIQUE (campaign, seq)
) STRICT;
CREATE UNIQUE INDEX journal_by_interaction ON journal (interaction) WHERE interaction IS NOT NULL;
CREATE UNIQUE INDEX journal_by_step ON journal (campaign, step) WHERE step IS NOT NULL;

-- Which entries concern a character, for /log and for erasure.
CREATE TABLE appearance (
    campaign  INTEGER NOT NULL REFERENCES campaign ON DELETE CASCADE,
    character INTEGER NOT NULL,
    seq       INTEGER NOT NULL,
    PRIMARY KEY (campaign, character, seq)
) STRICT, WITHOUT ROWID;

-- Every campaign that holds a user's id anywhere.
CREATE TABLE participant (
    user     INTEGER NOT NULL,
    campaign INTEGER NOT NULL REFERENCES campaign ON DELETE CASCADE,
    PRIMARY KEY (user, campaign)
) STRICT, WITHOUT ROWID;
CREATE INDEX participant_by_campaign ON participant (campaign);

-- Outlives the character, whose name stays in the journal.
CREATE TABLE ownership (
    campaign  INTEGER NOT NULL REFERENCES campaign ON DELETE CASCADE,
    character INTEGER NOT NULL,
    user      INTEGER NOT NULL,
    PRIMARY KEY (campaign, character)
) STRICT, WITHOUT ROWID;

-- Servers that have removed the bot.
CREATE TABLE departure (
    guild INTEGER PRIMARY KEY,
    at    INTEGER NOT NULL
) STRICT;

-- A change is one INSERT into this view: atomic by itself, and one trip to SQLite's thread.
CREATE VIEW change (
    campaign, seq, interaction, step, actor, at, clock, rest, previous, undone, about, events,
    before, state, undo_to, undone_at, owners
) AS SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 WHERE 0;

CREATE TRIGGER apply_change INSTEAD OF INSERT ON change BEGIN
    UPDATE campaign
    SET state = new.state, revision = new.seq, undo_to = new.undo_to, undone_at = new.undone_at,
        -- A rest is named after the entry that asks for it, and does not inherit the last one's card.
        card_message = iif(new.rest = new.seq, NULL, card_message)
    WHERE id = new.campaign;
    INSERT INTO journal VALUES (
        new.campaign, new.seq, new.interaction, new.step, new.actor, new.at, new.clock, new.rest,
        new.previous, new.undone, new.about, new.events, new.before
    );
    -- owners is a JSON object: the new user, or null, of each character that changed hands.
    DELETE FROM ownership WHERE campaign = new.campaign
        AND character IN (SELECT CAST(key AS INTEGER) FROM json_each(new.owners));
    INSERT INTO ownership SELECT new.campaign, key, value FROM json_each(new.owners) WHERE value;
    INSERT OR IGNORE INTO participant
        SELECT value, new.campaign FROM json_each(new.owners) WHERE value;
END;

CREATE TRIGGER index_entry AFTER INSERT ON journal BEGIN
    INSERT INTO appearance SELECT new.campaign, value, new.seq FROM json_each(new.about);
    INSERT OR IGNORE INTO participant SELECT new.actor, new.campaign WHERE new.actor IS NOT NULL;
END;
