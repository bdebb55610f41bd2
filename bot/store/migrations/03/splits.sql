-- A campaign and all its splits keep the same `gms` and `blocked`. `origin` is the id of the
-- campaign that they began with, which may since have been deleted. It is NULL in that one itself.
ALTER TABLE campaign ADD COLUMN origin INTEGER;

CREATE INDEX campaign_by_family ON campaign (ifnull(origin, id));
