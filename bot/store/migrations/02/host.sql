ALTER TABLE campaign ADD COLUMN blocked TEXT NOT NULL DEFAULT '[]'; -- JSON: hashes of user ids
ALTER TABLE campaign ADD COLUMN split_in INTEGER; -- the thread that /character move started it in

-- One row, about the database itself.
CREATE TABLE host (
    application INTEGER,         -- whose list of servers says which have removed the bot
    era         INTEGER NOT NULL -- new with each restore
) STRICT;
INSERT INTO host VALUES (NULL, 0);

-- How far each earlier era had come in the backup that was restored. Later buttons are stale.
CREATE TABLE past (
    campaign INTEGER NOT NULL REFERENCES campaign ON DELETE CASCADE,
    era      INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (campaign, era)
) STRICT, WITHOUT ROWID;

-- The entries of the ledger beside the backups that this database has been through.
CREATE TABLE erasure_applied (
    at INTEGER PRIMARY KEY
) STRICT;
