"""Reading a fetched page: its text, links and traits, and whether it is junk."""
