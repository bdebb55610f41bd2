-- A server that added only the commands has no bot member, and so looks as if it has left.
-- While it plays, `at` is kept at or after its last play.
ALTER TABLE departure ADD COLUMN played INTEGER NOT NULL DEFAULT 0; -- since it was found missing

UPDATE departure SET at = latest.at, played = 1
FROM (
    SELECT guild, max(at) AS at
    FROM campaign JOIN journal ON journal.campaign = campaign.id AND seq = revision
    GROUP BY guild
) AS latest
WHERE latest.guild = departure.guild AND latest.at > departure.at;
