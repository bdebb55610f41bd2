-- What the upgrade changed in a campaign's rules, a line each, until one of its GMs is told.
CREATE TABLE untold_upgrade (
    campaign INTEGER PRIMARY KEY REFERENCES campaign ON DELETE CASCADE,
    news     TEXT NOT NULL
) STRICT;
