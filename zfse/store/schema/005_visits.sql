-- The filter that dropped the page called it junk.
ALTER TABLE verdicts ADD COLUMN junk INTEGER NOT NULL DEFAULT 0;

-- pages.gone now holds one bit for each reason; see store/losses.py.
ALTER TABLE pages ADD COLUMN tries INTEGER NOT NULL DEFAULT 0;  -- failed visits since the stored copy last came
ALTER TABLE pages ADD COLUMN address TEXT;                      -- that it came from; NULL if it was imported

-- Hosts and addresses that sent Retry-After. Whatever makes a site due, no job for it starts before then.
CREATE TABLE rests (
    kind TEXT NOT NULL, name TEXT NOT NULL, since REAL NOT NULL, until REAL NOT NULL, PRIMARY KEY (kind, name)
) WITHOUT ROWID;
