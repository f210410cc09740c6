"""Junk that is recognised by repetition: the same home page on many names."""
