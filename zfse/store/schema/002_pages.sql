CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never used twice, since indexes and links hold it
    key TEXT NOT NULL UNIQUE,              -- see names.page_key; a home page's is its site and a slash
    site TEXT NOT NULL,
    url TEXT NOT NULL,
    gone INTEGER NOT NULL DEFAULT 0,       -- later visits no longer found it
    home INTEGER AS (key = site || '/')
);
CREATE INDEX pages_site ON pages (site);

CREATE TABLE fetches (
    page INTEGER PRIMARY KEY,
    status INTEGER NOT NULL,
    fetched_at REAL NOT NULL,
    cut_at INTEGER,                        -- the bytes read, if the read limit ended it
    etag TEXT NOT NULL,
    last_modified TEXT NOT NULL,
    headers BLOB NOT NULL,                 -- JSON
    body BLOB                              -- gzip as it was sent, or else zstd; NULL once `compact` has freed it
);
CREATE INDEX fetches_cut ON fetches (cut_at) WHERE cut_at IS NOT NULL;

CREATE TABLE verdicts (
    page INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL,             -- of the code, options and rules that reached it
    outcome TEXT NOT NULL,
    detail TEXT NOT NULL,
    lang TEXT NOT NULL,
    generator TEXT NOT NULL,
    mirror INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    facts BLOB NOT NULL,                   -- JSON
    text BLOB NOT NULL,                    -- zstd
    links BLOB NOT NULL                    -- zstd of JSON
);
CREATE INDEX verdicts_fingerprint ON verdicts (fingerprint);

-- The pages that are searchable. Blocked ones stay in the indexes, so that unblocking is instant.
CREATE VIEW indexed_pages AS
SELECT pages.*, sites.marks & 1 AS blocked FROM pages
JOIN verdicts ON verdicts.page = pages.id JOIN sites ON sites.name = pages.site
WHERE verdicts.outcome = 'indexed' AND NOT pages.gone
    AND NOT sites.lapsed AND sites.screened IS NULL AND NOT sites.closed;

-- Each page's latest change. Indexes follow this sequence, each at its own pace.
CREATE TABLE changes (sequence INTEGER PRIMARY KEY AUTOINCREMENT, page INTEGER NOT NULL UNIQUE);

-- Inserting a page here moves it to the end of the sequence, whatever conflict rule the outer statement has.
CREATE VIEW changed (page) AS SELECT NULL;
CREATE TRIGGER note_change INSTEAD OF INSERT ON changed BEGIN
    DELETE FROM changes WHERE page = new.page;
    INSERT INTO changes (page) VALUES (new.page);
END;

CREATE TRIGGER verdict_added AFTER INSERT ON verdicts WHEN new.outcome = 'indexed' BEGIN
    INSERT INTO changed VALUES (new.page);
    INSERT INTO counts VALUES ('lang', new.lang, 1), ('generator', new.generator, 1)
    ON CONFLICT DO UPDATE SET count = count + 1;
END;

CREATE TRIGGER verdict_changed AFTER UPDATE OF outcome, digest ON verdicts
WHEN 'indexed' IN (old.outcome, new.outcome) AND (old.outcome != new.outcome OR old.digest != new.digest) BEGIN
    INSERT INTO changed VALUES (new.page);
    INSERT INTO counts VALUES
        ('lang', old.lang, -(old.outcome = 'indexed')), ('generator', old.generator, -(old.outcome = 'indexed')),
        ('lang', new.lang, new.outcome = 'indexed'), ('generator', new.generator, new.outcome = 'indexed')
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;

CREATE TRIGGER page_changed AFTER UPDATE OF gone ON pages WHEN old.gone != new.gone BEGIN
    INSERT INTO changed VALUES (new.id);
END;

CREATE TRIGGER site_changed AFTER UPDATE OF lapsed, screened, nameservers ON sites
WHEN old.lapsed != new.lapsed OR (old.screened IS NULL) != (new.screened IS NULL)
    OR old.nameservers IS NOT new.nameservers BEGIN
    INSERT INTO changed SELECT id FROM pages WHERE site = new.name;
END;

CREATE TRIGGER site_closed AFTER UPDATE OF verdict, marks ON sites WHEN old.closed != new.closed BEGIN
    INSERT INTO changed SELECT id FROM pages WHERE site = new.name AND NOT home;
END;

-- What the post-crawl filters saw of the site is out of date.
CREATE TRIGGER verdicts_outdated AFTER UPDATE OF fields, marks ON sites
WHEN old.fields IS NOT new.fields OR old.marks & 6 != new.marks & 6 BEGIN
    UPDATE verdicts SET fingerprint = '' WHERE page IN (SELECT id FROM pages WHERE site = new.name);
END;
