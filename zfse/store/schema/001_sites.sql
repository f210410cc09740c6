CREATE TABLE state (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Each distinct set of nameservers once, sorted and joined by spaces.
CREATE TABLE nameservers (id INTEGER PRIMARY KEY, hosts TEXT NOT NULL UNIQUE);

-- Each stage writes only its own columns, and the outcome follows from them.
CREATE TABLE sites (
    name TEXT PRIMARY KEY,
    zone INTEGER,                        -- NULL if found by a link, a redirect or an import
    nameservers INTEGER,
    signed INTEGER NOT NULL DEFAULT 0,
    lapsed INTEGER NOT NULL DEFAULT 0,
    marks INTEGER NOT NULL DEFAULT 0,    -- from the user's lists: 1 blocked, 2 root, 4 unblocked

    screened TEXT,                       -- the pre-crawl filters' objection
    screened_detail TEXT,
    fields TEXT,                         -- JSON, added by those filters

    failure TEXT,                        -- why the last visit brought no home page
    failure_detail TEXT,
    visited_at INTEGER,
    tries INTEGER NOT NULL DEFAULT 0,    -- failed visits in a row
    misses INTEGER NOT NULL DEFAULT 0,   -- times in a row that it was dead or junk
    due INTEGER,                         -- 0: never visited; NULL: `run` leaves it alone

    verdict TEXT,                        -- on its home page
    inner_verdict TEXT,                  -- the best outcome among its other pages
    founding INTEGER NOT NULL DEFAULT 0, -- came with its zone's first load, and awaits its first answer
    new_at INTEGER,                      -- first indexed; 0 if that was no news

    outcome TEXT AS (CASE
        WHEN marks & 1 THEN 'blocked'
        WHEN lapsed THEN 'lapsed'
        ELSE coalesce(screened, verdict, failure, inner_verdict, 'pending')
    END),
    active INTEGER AS (NOT (marks & 1 OR lapsed) AND screened IS NULL),
    -- The filters dropped its home page, and that speaks for its other pages too, unless the user chose the site.
    -- Not written with IN, whose list SQLite would build anew for every row.
    closed INTEGER AS (
        coalesce(verdict != 'indexed' AND verdict != 'noindex' AND verdict != 'crashed', 0) AND NOT marks & 6
    )
) WITHOUT ROWID;

CREATE INDEX sites_due ON sites (due) WHERE due IS NOT NULL AND active;
CREATE INDEX sites_marked ON sites (marks) WHERE marks != 0;
CREATE INDEX sites_retrying ON sites (due) WHERE tries > 0 AND active;

-- The funnel ('outcome'), and the pages that the filters kept by 'lang' and 'generator'.
CREATE TABLE counts (
    kind TEXT NOT NULL, value TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (kind, value)
) WITHOUT ROWID;

-- Whoever inserts sites counts them by the batch: a trigger would double the time to load a zone.
CREATE TRIGGER count_outcomes AFTER UPDATE ON sites WHEN old.outcome != new.outcome BEGIN
    INSERT INTO counts VALUES ('outcome', old.outcome, -1), ('outcome', new.outcome, 1)
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;
