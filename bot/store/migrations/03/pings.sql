-- The pings that still stand in a channel, so that each can be taken down once it is over.
ALTER TABLE ping ADD COLUMN posted TEXT NOT NULL DEFAULT '[]'; -- JSON: channel, message, turns
