-- Each home page that is neither gone nor lapsed; see templates/imprint.py. Stored pages get theirs when read again.
CREATE TABLE imprints (
    page INTEGER PRIMARY KEY,
    shape INTEGER NOT NULL,
    wording INTEGER NOT NULL,
    signs INTEGER NOT NULL,
    family TEXT NOT NULL,                  -- equal for alike names
    passed INTEGER NOT NULL,               -- the filters kept it, whatever its group has made of that verdict
    junk INTEGER NOT NULL,                 -- by a rule or as a template
    nameservers INTEGER,
    address TEXT
);
CREATE INDEX imprints_shape ON imprints (shape, family, signs);
CREATE INDEX imprints_wording ON imprints (wording);

-- A shape or a wording gets its row with its second page, or with the owner's choice.
CREATE TABLE groups (
    key INTEGER PRIMARY KEY,
    is_shape INTEGER NOT NULL,
    size INTEGER NOT NULL,
    choice TEXT,                           -- from templates.txt
    ruling TEXT NOT NULL DEFAULT ''        -- the last one; when it changes, all members are settled again
);
CREATE INDEX groups_size ON groups (size) WHERE is_shape;
CREATE INDEX groups_chosen ON groups (choice) WHERE choice IS NOT NULL;

-- Pages whose outcome may be out of step with their groups.
CREATE TABLE unsettled (page INTEGER PRIMARY KEY);

-- How many home pages stand on each set of nameservers (its id) and each address (text), and how many are junk.
CREATE TABLE hosts (
    host PRIMARY KEY, sites INTEGER NOT NULL, junk INTEGER NOT NULL,
    is_junk INTEGER AS (sites >= 30 AND junk * 100 >= sites * 95)
) WITHOUT ROWID;
CREATE INDEX hosts_junk ON hosts (is_junk) WHERE is_junk;

CREATE VIEW tallied (host, sites, junk) AS SELECT NULL, NULL, NULL;
CREATE TRIGGER tally_host INSTEAD OF INSERT ON tallied WHEN new.host IS NOT NULL BEGIN
    INSERT INTO hosts VALUES (new.host, new.sites, new.junk)
    ON CONFLICT DO UPDATE SET sites = sites + excluded.sites, junk = junk + excluded.junk;
END;

CREATE TRIGGER imprint_added AFTER INSERT ON imprints BEGIN
    UPDATE groups SET size = size + 1 WHERE key = new.shape OR key = new.wording;
    INSERT INTO groups (key, is_shape, size) SELECT new.shape, 1, 2
    WHERE EXISTS (SELECT 1 FROM imprints WHERE shape = new.shape AND page != new.page) ON CONFLICT DO NOTHING;
    INSERT INTO groups (key, is_shape, size) SELECT new.wording, 0, 2
    WHERE EXISTS (SELECT 1 FROM imprints WHERE wording = new.wording AND page != new.page) ON CONFLICT DO NOTHING;
    INSERT INTO unsettled SELECT new.page FROM groups WHERE key = new.shape OR key = new.wording ON CONFLICT DO NOTHING;
    INSERT INTO tallied VALUES (new.nameservers, 1, new.junk), (new.address, 1, new.junk);
END;

CREATE TRIGGER imprint_removed AFTER DELETE ON imprints BEGIN
    UPDATE groups SET size = size - 1 WHERE key = old.shape OR key = old.wording;
    DELETE FROM groups WHERE (key = old.shape OR key = old.wording) AND size = 0 AND choice IS NULL;
    -- Settling any one member rules on its whole group.
    INSERT INTO unsettled SELECT page FROM imprints WHERE shape = old.shape LIMIT 1 ON CONFLICT DO NOTHING;
    INSERT INTO unsettled SELECT page FROM imprints WHERE wording = old.wording LIMIT 1 ON CONFLICT DO NOTHING;
    INSERT INTO tallied VALUES (old.nameservers, -1, -old.junk), (old.address, -1, -old.junk);
END;

CREATE TRIGGER imprint_changed AFTER UPDATE OF junk, nameservers, address ON imprints BEGIN
    INSERT INTO tallied VALUES
        (old.nameservers, -1, -old.junk), (old.address, -1, -old.junk),
        (new.nameservers, 1, new.junk), (new.address, 1, new.junk);
END;

-- A page that returns is judged again, which brings its imprint back.
CREATE TRIGGER home_left_or_returned AFTER UPDATE OF gone ON pages WHEN new.home AND (old.gone = 0) != (new.gone = 0)
BEGIN
    DELETE FROM imprints WHERE page = new.id;
    UPDATE verdicts SET fingerprint = '' WHERE page = new.id AND NOT new.gone;
END;

CREATE TRIGGER site_left_or_returned AFTER UPDATE OF lapsed ON sites
WHEN old.lapsed != new.lapsed AND new.verdict IS NOT NULL BEGIN
    DELETE FROM imprints WHERE page = (SELECT id FROM pages WHERE key = new.name || '/');
    UPDATE verdicts SET fingerprint = '' WHERE page = (SELECT id FROM pages WHERE key = new.name || '/') AND NOT new.lapsed;
END;

-- A site cannot stay under a name that is blocked or filtered out.
CREATE TRIGGER site_hidden_or_shown AFTER UPDATE OF marks, screened ON sites
WHEN old.active != new.active AND new.verdict IS NOT NULL BEGIN
    INSERT INTO unsettled SELECT page FROM pages JOIN imprints ON page = id JOIN groups ON groups.key = wording
    WHERE pages.key = new.name || '/' ON CONFLICT DO NOTHING;
END;
