"""Web archives, which take the place of a crawl or carry its pages elsewhere."""
