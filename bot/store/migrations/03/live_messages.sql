-- The messages that are kept up to date: party boards, and the cards of open rests.
CREATE VIEW live_message (guild, campaign, channel, message) AS
    SELECT guild, campaign.id, board.channel, board.message
    FROM board JOIN campaign ON campaign.id = board.campaign
    UNION ALL
    SELECT guild, id, card_channel, card_message FROM campaign
    WHERE card_message IS NOT NULL AND json_valid(state) AND state ->> 'rest' IS NOT NULL;

-- Live messages whose channels may have stopped playing their campaigns. Only Discord knows a
-- thread's parent, so the bot decides, and retires them. A row outlives a deleted campaign.
CREATE TABLE doubt (
    id       INTEGER PRIMARY KEY,
    guild    INTEGER NOT NULL,
    campaign INTEGER NOT NULL,
    channel  INTEGER NOT NULL,
    message  INTEGER NOT NULL,
    tries    INTEGER NOT NULL DEFAULT 0,
    due      INTEGER NOT NULL DEFAULT 0 -- Unix time
) STRICT;

CREATE TRIGGER doubt_after_leaving AFTER DELETE ON channel WHEN old.playing BEGIN
    INSERT INTO doubt (guild, campaign, channel, message)
    SELECT * FROM live_message WHERE campaign = old.campaign;
END;

CREATE TRIGGER doubt_after_parking AFTER UPDATE ON channel WHEN old.playing BEGIN
    INSERT INTO doubt (guild, campaign, channel, message)
    SELECT * FROM live_message WHERE campaign = old.campaign;
END;

-- A thread that gets a campaign of its own stops following its parent's.
CREATE TRIGGER doubt_after_seating AFTER INSERT ON channel BEGIN
    INSERT INTO doubt (guild, campaign, channel, message)
    SELECT * FROM live_message
    WHERE guild = (SELECT guild FROM campaign WHERE id = new.campaign) AND channel = new.id;
END;
