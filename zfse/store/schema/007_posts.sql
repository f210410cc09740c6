ALTER TABLE frontier ADD kind INTEGER NOT NULL DEFAULT 0;    -- see spider/kinds.py
ALTER TABLE frontier ADD own INTEGER NOT NULL DEFAULT 0;     -- a followed site's own page, which no depth cuts off
ALTER TABLE frontier ADD listed INTEGER NOT NULL DEFAULT 0;  -- in a feed or a sitemap
ALTER TABLE frontier ADD news INTEGER NOT NULL DEFAULT 0;    -- it appeared while its site was followed, and awaits a visit
ALTER TABLE frontier ADD published TEXT;                     -- the day that a feed gives
ALTER TABLE frontier ADD canonical TEXT;                     -- the key of the page that it claims to be a copy of
ALTER TABLE frontier ADD spread REAL NOT NULL DEFAULT 1;     -- the share of recrawl_after_days after which it is due
CREATE INDEX frontier_unfollowed_own ON frontier (key) WHERE unfollowed AND own;
CREATE INDEX frontier_canonical ON frontier (canonical) WHERE canonical IS NOT NULL;

-- A page that was stored before a feed gave its day is read again.
CREATE VIEW dated_by_feed (key) AS SELECT NULL;
CREATE TRIGGER read_again INSTEAD OF INSERT ON dated_by_feed BEGIN
    UPDATE readings SET version = '' WHERE page = (SELECT id FROM pages WHERE key = new.key);
    UPDATE verdicts SET fingerprint = '' WHERE page = (SELECT id FROM pages WHERE key = new.key);
END;
CREATE TRIGGER feed_day_added AFTER INSERT ON frontier WHEN new.published IS NOT NULL BEGIN
    INSERT INTO dated_by_feed VALUES (new.key);
END;
CREATE TRIGGER feed_day_changed AFTER UPDATE OF published ON frontier WHEN new.published IS NOT old.published BEGIN
    INSERT INTO dated_by_feed VALUES (new.key);
END;

-- Feeds and sitemaps.
CREATE TABLE listings (
    site TEXT NOT NULL,
    key TEXT NOT NULL,
    url TEXT NOT NULL,
    is_feed INTEGER NOT NULL,
    source TEXT NOT NULL,                    -- the key of the page or index that named it; empty if the user did
    depth INTEGER NOT NULL,                  -- this and the priority are those of the page that led to it
    priority REAL NOT NULL,
    due INTEGER NOT NULL DEFAULT 0,
    outcome TEXT,                            -- of the last poll; empty if it was read, NULL before the first
    detail TEXT NOT NULL DEFAULT '',
    polled_at INTEGER NOT NULL DEFAULT 0,
    changed_at INTEGER NOT NULL DEFAULT 0,   -- when it last listed a new page; 0 if it was never read
    etag TEXT NOT NULL DEFAULT '',
    last_modified TEXT NOT NULL DEFAULT '',
    stored_url TEXT NOT NULL DEFAULT '',     -- where the validators came from
    digest INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (site, key)
) WITHOUT ROWID;

-- The sites that a standing query has matched.
CREATE TABLE followed (site TEXT NOT NULL, query TEXT NOT NULL, PRIMARY KEY (site, query)) WITHOUT ROWID;

-- How many pages of one series have brought nothing new.
CREATE TABLE yields (
    site TEXT NOT NULL, series TEXT NOT NULL, barren INTEGER NOT NULL, noted_at INTEGER NOT NULL,
    PRIMARY KEY (site, series)
) WITHOUT ROWID;

-- `run` revisits the home pages that the spider has fetched.
UPDATE sites SET due = visited_at + coalesce((SELECT value FROM state WHERE key = 'recrawl_after'), 30 * 86400)
WHERE name IN (SELECT site FROM frontier WHERE key = site || '/' AND fetched_at) AND due IS NULL;

-- The title and description that a site puts on all its pages, and that so say nothing about any one of them.
CREATE TABLE repeats (site TEXT PRIMARY KEY, title TEXT NOT NULL, description TEXT NOT NULL) WITHOUT ROWID;
