-- The cards of rests that the bot has ended, until they say so. Nobody is there to see one fail.
CREATE TABLE unshown_ending (
    campaign INTEGER NOT NULL REFERENCES campaign ON DELETE CASCADE,
    rest     INTEGER NOT NULL,
    channel  INTEGER NOT NULL,
    message  INTEGER NOT NULL,
    PRIMARY KEY (campaign, message)
) STRICT;
