"""Visiting sites: which are due, fetching them, and recording what each visit brought."""
