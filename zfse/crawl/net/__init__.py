"""From a name to a page's bytes: DNS, politeness, robots.txt and HTTP. Nothing here knows the store."""
