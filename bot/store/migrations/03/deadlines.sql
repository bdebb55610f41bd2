-- The Unix time at which the bot finishes the open rest. It is no part of the state, so an undo
-- never brings back a time that has passed.
ALTER TABLE campaign ADD COLUMN finish_at INTEGER;
-- The revision at which that time had come, and Finish was left to a GM.
ALTER TABLE campaign ADD COLUMN finish_held INTEGER;

CREATE INDEX campaign_by_deadline ON campaign (finish_at) WHERE finish_at NOTNULL;
