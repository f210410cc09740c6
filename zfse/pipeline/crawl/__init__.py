"""Where pages come from: the crawl of the zones, the spider and web archives."""
