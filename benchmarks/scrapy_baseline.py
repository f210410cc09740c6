"""Scrapy, set up for broad crawls as its manual advises. The benchmarks compare zfse with it.

usage: python benchmarks/scrapy_baseline.py ZONE OUTPUT.jsonl     (inside the lab only)
"""

import sys
import time
from pathlib import Path

import scrapy
from scrapy.crawler import CrawlerProcess

SETTINGS = {
    "USER_AGENT": "scrapy-baseline-for-zfse",
    "ROBOTSTXT_OBEY": True,
    "CONCURRENT_REQUESTS": 512,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "DOWNLOAD_DELAY": 0,
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.DownloaderAwarePriorityQueue",
    "REACTOR_THREADPOOL_MAXSIZE": 128,  # its name lookups block a thread each
    "DOWNLOAD_TIMEOUT": 15,
    "RETRY_ENABLED": False,
    "COOKIES_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "LOG_LEVEL": "CRITICAL",
}


def extract(response):
    """The text and links of a page, as a search engine needs them."""
    return {
        "url": response.url,
        "fetched_at": time.time(),
        "title": response.css("title::text").get(""),
        "description": response.css("meta[name=description]::attr(content)").get(""),
        "text": " ".join(
            " ".join(response.xpath("//body//text()[not(parent::script|parent::style)]").getall()).split()
        ),
        "links": [response.urljoin(link) for link in response.css("a::attr(href)").getall() if "[" not in link],
    }


class HomePages(scrapy.Spider):
    name = "home_pages"

    async def start(self):
        records = map(str.split, Path(self.zone).read_text().splitlines())
        for name in dict.fromkeys(record[0].rstrip(".") for record in records if record[3] == "ns"):
            yield scrapy.Request(f"https://{name}/", errback=self.try_http, meta={"name": name})

    def try_http(self, failure):
        if failure.request.url.startswith("https:") and not failure.check(scrapy.exceptions.IgnoreRequest):
            yield scrapy.Request(f"http://{failure.request.meta['name']}/")

    def parse(self, response):
        if isinstance(response, scrapy.http.HtmlResponse):
            yield extract(response)


if __name__ == "__main__":
    process = CrawlerProcess(SETTINGS | {"FEEDS": {sys.argv[2]: {"format": "jsonlines", "overwrite": True}}})
    process.crawl(HomePages, zone=sys.argv[1])
    process.start()
