-- What the reader and the rules found on each page, before any filter saw it. The blobs are zstd with a checksum.
-- A page of an earlier format has no row until it is read again, and its verdict holds everything meanwhile.
CREATE TABLE readings (
    page INTEGER PRIMARY KEY,
    version TEXT NOT NULL,                 -- of the reader and the rules
    expires_at INTEGER NOT NULL,           -- its `unavailable_after`, or 0
    facts BLOB NOT NULL,                   -- JSON
    findings BLOB NOT NULL,                -- JSON
    text BLOB NOT NULL,
    links BLOB NOT NULL                    -- JSON
);
CREATE INDEX readings_expiring ON readings (expires_at) WHERE expires_at > 0;

-- Each page as the filters left it. A verdict holds only those parts that they changed.
CREATE VIEW contents AS
SELECT verdicts.page, verdicts.mirror,
    iif(length(verdicts.facts), verdicts.facts, readings.facts) AS facts,
    iif(length(verdicts.text), verdicts.text, readings.text) AS text,
    iif(length(verdicts.links), verdicts.links, readings.links) AS links
FROM verdicts LEFT JOIN readings ON readings.page = verdicts.page;

-- Freeing a dropped page's body frees its text and links too.
CREATE TRIGGER body_freed AFTER UPDATE OF body ON fetches WHEN new.body IS NULL BEGIN
    UPDATE readings SET text = x'', links = x''
    WHERE page = new.page AND (SELECT outcome FROM verdicts WHERE page = new.page) != 'indexed';
END;
