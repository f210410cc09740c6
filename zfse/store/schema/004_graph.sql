CREATE TABLE site_ranks (
    site TEXT PRIMARY KEY,
    in_links INTEGER NOT NULL,
    relative_rank REAL NOT NULL  -- as a multiple of the mean
) WITHOUT ROWID;

CREATE TABLE page_standing (
    page INTEGER PRIMARY KEY,
    anchors TEXT NOT NULL DEFAULT '',
    root_distance INTEGER,
    is_join INTEGER NOT NULL DEFAULT 0
);
