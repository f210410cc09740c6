"""An example plugin. Files that start with "_" are skipped: copy it to mine.py, and `zfse run` uses it."""

from zfse import Domain, Page, post_crawl_filter, pre_crawl_filter


@pre_crawl_filter
def few_hyphens(domain: Domain, *, allowed: int = 2) -> bool:
    """Drop names with many hyphens."""
    return domain.name.removeprefix("xn--").count("-") <= allowed


@post_crawl_filter
def count_images(page: Page) -> bool:
    """Add the field `images`, for searches such as `where:images > 10`."""
    page.fields["images"] = len(page.html.css("img"))
    return True
