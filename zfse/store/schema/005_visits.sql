-- The filter that dropped the page called it junk.
ALTER TABLE verdicts ADD COLUMN junk INTEGER NOT NULL DEFAULT 0;
