"""Which names exist: reads zone files and domain lists, and fetches zones from their registries."""
