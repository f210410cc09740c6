<?xml version="1.0" encoding="utf-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>zfse</ShortName>
  <Description>Search the web that big engines bury</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image width="16" height="16" type="image/svg+xml">{{ request.full_link("/static/icon.svg") }}</Image>
  <Url type="text/html" method="get" template="{{ request.full_link('/search') }}?q={searchTerms}"/>
  <Url type="application/atom+xml" template="{{ request.full_link('/feed.atom') }}?q={searchTerms}"/>
  <Url type="application/opensearchdescription+xml" rel="self" template="{{ request.full_link('/opensearch.xml') }}"/>
</OpenSearchDescription>
