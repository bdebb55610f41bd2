-- An erasure is of what was theirs when they asked, so `characters` is now set from the start.
ALTER TABLE erasure RENAME TO old_erasure;

-- Erasures under way, oldest first. The last five columns are set once one has begun.
CREATE TABLE erasure (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    campaign   INTEGER NOT NULL REFERENCES campaign ON DELETE CASCADE,
    user       INTEGER NOT NULL,
    characters TEXT NOT NULL,              -- JSON: the ids of those that they owned when they asked
    asked_at   INTEGER NOT NULL,           -- the campaign's revision then
    announce   INTEGER NOT NULL,           -- whether the table is to be told
    spared     TEXT NOT NULL DEFAULT '[]', -- JSON: the ids of those that have become theirs since
    removed    INTEGER NOT NULL DEFAULT 0, -- how many characters it took out of the campaign
    seq        INTEGER,                    -- the newest entry that is still to be done
    undo_to    INTEGER,                    -- as it was after that entry
    state      TEXT                        -- JSON: the campaign after that entry, nothing erased
) STRICT;

-- The user's ties to the campaign are cut at once. Any that they have later are new, and stay.
CREATE TRIGGER queue_erasure AFTER INSERT ON erasure WHEN new.state IS NULL BEGIN
    DELETE FROM ownership WHERE campaign = new.campaign AND user = new.user;
    DELETE FROM participant WHERE campaign = new.campaign AND user = new.user;
    UPDATE campaign SET gms = (
        SELECT json_group_array(json(value)) FROM json_each(gms) WHERE value ->> 'id' != new.user
    ) WHERE id = new.campaign AND json_valid(gms);
END;

-- Format 2 told the table when an erasure was asked for.
INSERT INTO erasure (id, campaign, user, characters, asked_at, announce, seq, undo_to, state)
SELECT old.id, old.campaign, old.user,
    ifnull(old.characters, (
        SELECT json_group_array(character) FROM ownership
        WHERE campaign = old.campaign AND user = old.user
    )),
    campaign.revision, 0, old.seq, old.undo_to, old.state
FROM old_erasure AS old JOIN campaign ON campaign.id = old.campaign;

DROP TABLE old_erasure;

-- Finished erasures that their table has still to be told of.
CREATE TABLE farewell (
    id       INTEGER PRIMARY KEY, -- the erasure's
    campaign INTEGER NOT NULL REFERENCES campaign ON DELETE CASCADE,
    removed  INTEGER NOT NULL,
    tries    INTEGER NOT NULL DEFAULT 0
) STRICT;
