-- Where a campaign's party board is.
CREATE TABLE board (
    campaign INTEGER PRIMARY KEY REFERENCES campaign ON DELETE CASCADE,
    channel  INTEGER NOT NULL,
    message  INTEGER NOT NULL
) STRICT;
