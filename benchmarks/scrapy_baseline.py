"""Scrapy, set up for broad crawls as its manual advises. The benchmarks compare zfse with it.

It takes each page's text and links, and stores nothing. It runs inside the lab only.
"""

import os
from pathlib import Path

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.exceptions import CannotResolveHostError, IgnoreRequest

SETTINGS = {
    "USER_AGENT": "scrapy-baseline-for-zfse",
    "ROBOTSTXT_OBEY": True,
    "CONCURRENT_REQUESTS": 512,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "DOWNLOAD_DELAY": 0,
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",  # quicker where each host has one page
    "REACTOR_THREADPOOL_MAXSIZE": 128,  # its name lookups block a thread each
    "DOWNLOAD_TIMEOUT": 10,
    "DNS_TIMEOUT": 5,
    "RETRY_ENABLED": False,
    "COOKIES_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "LOG_LEVEL": "CRITICAL",
}


def extract(response):
    """The text and links of a page, as a search engine needs them."""
    head = response.css("title::text, meta[name=description]::attr(content)").getall()
    text = response.xpath("//body//text()[not(parent::script|parent::style)]").getall()
    return head + text, response.css("a::attr(href)").getall()


class HomePages(scrapy.Spider):
    name = "home_pages"

    async def start(self):
        records = map(str.split, Path(os.environ["LAB_ZONE"]).read_text().splitlines())
        for name in dict.fromkeys(record[0].rstrip(".") for record in records if record[3] == "ns"):
            yield scrapy.Request(f"https://{name}/", errback=self.try_http, meta={"name": name})

    def try_http(self, failure):
        if not failure.check(IgnoreRequest, CannotResolveHostError):
            yield scrapy.Request(f"http://{failure.request.meta['name']}/")

    def parse(self, response):
        if isinstance(response, scrapy.http.HtmlResponse):
            extract(response)


if __name__ == "__main__":
    process = CrawlerProcess(SETTINGS)
    process.crawl(HomePages)
    process.start()
