-- From this format on, `before` is a list of edits, which an undone entry keeps for Redo.
-- `previous` and `undo_to` say where to start looking back for the next entry that has one.
ALTER TABLE journal ADD COLUMN rest_step INTEGER NOT NULL DEFAULT 0; -- part of playing its rest
CREATE INDEX journal_by_rest ON journal (campaign, rest, seq) WHERE rest > 0;

-- Each undo that could still be put back.
CREATE TABLE redo (
    campaign INTEGER NOT NULL REFERENCES campaign ON DELETE CASCADE,
    seq      INTEGER NOT NULL, -- of the undo's own entry
    steps    TEXT NOT NULL,    -- JSON: the seq of each entry that it took back
    was_at   INTEGER NOT NULL, -- undo_to before it
    left_at  INTEGER NOT NULL, -- undo_to after it
    image    TEXT NOT NULL,    -- JSON: the edits that put it back
    PRIMARY KEY (campaign, seq)
) STRICT;

-- Erasures under way, oldest first. The last four columns are set once one has begun.
CREATE TABLE erasure (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    campaign   INTEGER NOT NULL REFERENCES campaign ON DELETE CASCADE,
    user       INTEGER NOT NULL,
    characters TEXT,    -- JSON: ids
    seq        INTEGER, -- the newest entry that is still to be done
    undo_to    INTEGER, -- as it was after that entry
    state      TEXT     -- JSON: the campaign after that entry, with nothing erased
) STRICT;

DROP VIEW change;

-- A change is one INSERT into this view: atomic by itself, and one trip to SQLite's thread.
CREATE VIEW change (
    campaign, seq, interaction, step, actor, at, clock, rest, previous, undone, about, events,
    before, rest_step, state, undo_to, undone_at, owners
) AS SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 WHERE 0;

CREATE TRIGGER apply_change INSTEAD OF INSERT ON change BEGIN
    UPDATE campaign
    SET state = new.state, revision = new.seq, undo_to = new.undo_to, undone_at = new.undone_at,
        -- A rest is named after the entry that asks for it, and does not inherit the last one's card.
        card_message = iif(new.rest = new.seq, NULL, card_message)
    WHERE id = new.campaign;
    INSERT INTO journal VALUES (
        new.campaign, new.seq, new.interaction, new.step, new.actor, new.at, new.clock, new.rest,
        new.previous, new.undone, new.about, new.events, new.before, new.rest_step
    );
    -- owners is a JSON object: the new user, or null, of each character that changed hands.
    DELETE FROM ownership WHERE campaign = new.campaign
        AND character IN (SELECT CAST(key AS INTEGER) FROM json_each(new.owners));
    INSERT INTO ownership SELECT new.campaign, key, value FROM json_each(new.owners) WHERE value;
    INSERT OR IGNORE INTO participant
        SELECT value, new.campaign FROM json_each(new.owners) WHERE value;
END;
