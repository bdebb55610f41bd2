-- Whether the actor was a GM at the time. Only a GM can undo such a step, or put back such an undo.
ALTER TABLE journal ADD COLUMN by_gm INTEGER NOT NULL DEFAULT 0;

-- Older entries matter only if a player could reach them: the newest step, and undos with a Redo.
UPDATE journal SET by_gm = 1 WHERE (campaign, seq) IN (
    SELECT campaign, seq FROM redo JOIN campaign ON campaign.id = campaign WHERE seq <= undone_at
    UNION ALL
    SELECT campaign, seq FROM campaign
    JOIN journal ON campaign = campaign.id AND seq = undo_to
    JOIN json_each(gms) AS gm ON gm.value ->> 'id' = actor
);

DROP VIEW change;

-- A change is one INSERT into this view: atomic by itself, and one trip to SQLite's thread.
CREATE VIEW change (
    campaign, seq, interaction, step, actor, at, clock, rest, previous, undone, about, events,
    before, rest_step, by_gm, state, undo_to, undone_at, owners, finish_at
) AS SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 WHERE 0;

CREATE TRIGGER apply_change INSTEAD OF INSERT ON change BEGIN
    UPDATE campaign
    SET state = new.state, revision = new.seq, undo_to = new.undo_to, undone_at = new.undone_at,
        finish_at = new.finish_at, finish_held = iif(new.finish_at = finish_at, finish_held, NULL),
        -- A rest is named after the entry that asks for it, and does not inherit the last one's card.
        card_message = iif(new.rest = new.seq, NULL, card_message)
    WHERE id = new.campaign;
    INSERT INTO journal VALUES (
        new.campaign, new.seq, new.interaction, new.step, new.actor, new.at, new.clock, new.rest,
        new.previous, new.undone, new.about, new.events, new.before, new.rest_step, new.by_gm
    );
    -- owners is a JSON object: the new user, or null, of each character that changed hands.
    DELETE FROM ownership WHERE campaign = new.campaign
        AND character IN (SELECT CAST(key AS INTEGER) FROM json_each(new.owners));
    INSERT INTO ownership SELECT new.campaign, key, value FROM json_each(new.owners) WHERE value;
    INSERT OR IGNORE INTO participant
        SELECT value, new.campaign FROM json_each(new.owners) WHERE value;
END;
