-- All but the ranks is derived from the verdicts. Sets of ids are packed arrays, so that millions load in a second.

-- Each site that is indexed or linked to.
CREATE TABLE site_nodes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    in_links INTEGER NOT NULL DEFAULT 0,  -- indexed sites that link to it
    stale INTEGER NOT NULL DEFAULT 0      -- its in_links and its pages' anchors await `citations`
);
CREATE INDEX site_nodes_stale ON site_nodes (id) WHERE stale;

-- One row for each searchable page.
CREATE TABLE site_edges (
    page INTEGER PRIMARY KEY,
    source INTEGER NOT NULL,
    digest INTEGER NOT NULL,              -- of the verdict that it was read from
    resolved INTEGER NOT NULL,            -- a checksum of the targets that were indexed when it was last cited from
    targets BLOB NOT NULL                 -- ids of site_nodes
);

-- Links between two indexed sites.
CREATE TABLE citations (
    target INTEGER NOT NULL,
    source INTEGER NOT NULL,
    page INTEGER NOT NULL,                -- on which the link stands
    key TEXT NOT NULL,                    -- of the page that it points to
    text TEXT NOT NULL,
    PRIMARY KEY (target, source, page, key)
) WITHOUT ROWID;
CREATE INDEX citations_page ON citations (page);

-- Hashes of the keys that a page links to. Filled on demand, since a zone crawl has no use for them.
CREATE TABLE page_edges (page INTEGER PRIMARY KEY, targets BLOB NOT NULL, boilerplate BLOB NOT NULL);

-- The latest ranking of each level, 'site' and 'page'. Nodes without in-links share one rank and have no row in `ranks`.
CREATE TABLE rankings (
    level TEXT PRIMARY KEY, nodes INTEGER NOT NULL, previous_floor REAL NOT NULL, floor REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE ranks (
    level TEXT NOT NULL, node INTEGER NOT NULL, previous_rank REAL NOT NULL, rank REAL NOT NULL,
    PRIMARY KEY (level, node)
) WITHOUT ROWID;

CREATE VIEW site_ranks AS
SELECT name AS site, in_links, (
    SELECT nodes * coalesce((SELECT rank FROM ranks WHERE level = 'site' AND node = site_nodes.id), floor)
    FROM rankings WHERE level = 'site'
) AS relative_rank  -- as a multiple of the mean
FROM site_nodes;

CREATE TABLE page_standing (
    page INTEGER PRIMARY KEY,
    anchors TEXT NOT NULL DEFAULT '',
    root_distance INTEGER,
    is_join INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE joins (position INTEGER PRIMARY KEY, paths TEXT NOT NULL);  -- JSON, of page ids

-- The indexes hold a page's anchors, whether it is a join and whether its site is unlinked, but no figures.
CREATE TRIGGER standing_added AFTER INSERT ON page_standing WHEN new.anchors != '' OR new.is_join BEGIN
    INSERT INTO changed VALUES (new.page);
END;

CREATE TRIGGER standing_changed AFTER UPDATE ON page_standing
WHEN old.anchors != new.anchors OR old.is_join != new.is_join BEGIN
    INSERT INTO changed VALUES (new.page);
END;

CREATE TRIGGER linked_changed AFTER UPDATE OF in_links ON site_nodes WHEN (old.in_links = 0) != (new.in_links = 0) BEGIN
    INSERT INTO changed SELECT id FROM indexed_pages WHERE site = new.name;
END;

-- Every URL that the spider has seen a link to.
CREATE TABLE frontier (
    key TEXT PRIMARY KEY,
    site TEXT NOT NULL,
    url TEXT NOT NULL,
    depth INTEGER NOT NULL,               -- links from the nearest root
    priority REAL NOT NULL,

    outcome TEXT,                         -- NULL until it is visited
    detail TEXT NOT NULL DEFAULT '',
    moved_to TEXT,                        -- the URL that it is another name for
    counted INTEGER NOT NULL DEFAULT 0,   -- against its site's cap
    tries INTEGER NOT NULL DEFAULT 0,     -- failed visits in a row
    fetched_at INTEGER NOT NULL DEFAULT 0,
    not_before INTEGER NOT NULL DEFAULT 0,
    unfollowed INTEGER NOT NULL DEFAULT 0 -- its links have yet to be offered from its present depth
) WITHOUT ROWID;
CREATE INDEX frontier_site ON frontier (site, priority DESC);
CREATE INDEX frontier_unfollowed ON frontier (depth) WHERE unfollowed;
CREATE INDEX frontier_unfollowed_moves ON frontier (depth) WHERE unfollowed AND moved_to IS NOT NULL;
CREATE INDEX frontier_roots ON frontier (depth) WHERE depth = 0;
CREATE INDEX frontier_moved ON frontier (site) WHERE moved_to IS NOT NULL;

-- Hosts that were down or asked for a break, as the start of their keys. Links that turn up later wait too.
CREATE TABLE host_breaks (host TEXT PRIMARY KEY, until INTEGER NOT NULL) WITHOUT ROWID;
