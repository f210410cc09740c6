"""What is worth keeping: names are screened before the crawl, and pages judged after it."""
