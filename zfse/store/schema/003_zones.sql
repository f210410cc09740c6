CREATE TABLE zones (
    id INTEGER PRIMARY KEY,
    apex TEXT NOT NULL,                  -- of a list: the name of its file
    is_list INTEGER NOT NULL,            -- it has no SOA record
    file TEXT NOT NULL DEFAULT '',       -- this and what follows describe the version last loaded in full
    serial INTEGER,
    closed INTEGER NOT NULL DEFAULT 0,   -- it ended with its SOA record
    modified_at INTEGER,
    version INTEGER NOT NULL DEFAULT 0,  -- counts from 1
    domains INTEGER NOT NULL DEFAULT 0,  -- always up to date
    loading INTEGER NOT NULL DEFAULT 0,  -- part of the next version is stored
    removed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (apex, is_list)
);

CREATE TABLE members (
    zone INTEGER,
    name TEXT,
    delegation INTEGER NOT NULL,         -- twice the id of its nameservers, plus 1 if it is signed
    first_seen INTEGER NOT NULL,
    version INTEGER NOT NULL,            -- of the zone, in which it last came or went
    lapsed INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (zone, name)
) WITHOUT ROWID;

-- The files in zone-files/ that need not be read again.
CREATE TABLE zone_files (file TEXT PRIMARY KEY, stamp TEXT NOT NULL, checksum INTEGER) WITHOUT ROWID;

-- Each zone's own funnel. A site in several counts for the one that describes it.
CREATE TABLE zone_counts (zone INTEGER, outcome TEXT, count INTEGER NOT NULL, PRIMARY KEY (zone, outcome)) WITHOUT ROWID;

CREATE TRIGGER count_zone_outcomes AFTER UPDATE ON sites
WHEN new.zone IS NOT NULL AND (old.outcome != new.outcome OR old.zone IS NOT new.zone) BEGIN
    INSERT INTO zone_counts VALUES (coalesce(old.zone, 0), old.outcome, -1), (new.zone, new.outcome, 1)
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;
