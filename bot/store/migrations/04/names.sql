-- Live messages whose channels may have stopped playing their campaigns. Triggers follow the name.
ALTER TABLE doubt RENAME TO stray_message;

-- Finished erasures that their table has still to be told of.
ALTER TABLE farewell RENAME TO unannounced_erasure;
