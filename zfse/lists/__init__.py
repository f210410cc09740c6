"""The lists of sites that people write or paste."""
