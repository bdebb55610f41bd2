-- Whom a rest has pinged for. It is no part of the state, so an undo pings nobody twice.
CREATE TABLE ping (
    campaign  INTEGER NOT NULL REFERENCES campaign ON DELETE CASCADE,
    rest      INTEGER NOT NULL,
    turns     TEXT NOT NULL DEFAULT '[]', -- JSON: character ids, and 0 for the GM's Finish
    nudged_at INTEGER NOT NULL DEFAULT 0, -- Unix time
    withdrawn INTEGER,                    -- seq of the journal entry that withdrew it
    PRIMARY KEY (campaign, rest)
) STRICT, WITHOUT ROWID;
