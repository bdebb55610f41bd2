-- Some buttons are pressed again in a later round, so a step may now be used more than once.
DROP INDEX journal_by_step;
CREATE INDEX journal_by_step ON journal (campaign, step, seq) WHERE step IS NOT NULL;
