-- JSON: the steps that were made after the one taken back, as they were stored before the undo.
ALTER TABLE redo ADD COLUMN later TEXT NOT NULL DEFAULT '[]';
