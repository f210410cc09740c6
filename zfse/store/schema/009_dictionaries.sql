-- What `compact` has trained on the stored bodies. A body's zstd frame names the one that it needs, so none may go.
CREATE TABLE dictionaries (
    id INTEGER PRIMARY KEY,
    lean INTEGER NOT NULL,
    pages INTEGER NOT NULL,                -- that it was trained on
    packed BLOB NOT NULL                   -- zstd with a checksum
);

-- The bodies that `compact` has dealt with since they were fetched.
CREATE TABLE repacked (page INTEGER PRIMARY KEY, lean INTEGER NOT NULL);
CREATE TRIGGER fetched_anew AFTER INSERT ON fetches BEGIN
    DELETE FROM repacked WHERE page = new.page;
END;
