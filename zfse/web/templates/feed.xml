<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>{{ title }}{{ ": " ~ query if query }} · zfse</title>
  <id>{{ request.full_link("/feed.atom", q=query) }}</id>
  <link rel="self" type="application/atom+xml" href="{{ request.full_link('/feed.atom', q=query) }}"/>
  <link rel="alternate" type="text/html" href="{{ request.full_link('/search', q=searched) }}"/>
  <updated>{{ updated | timestamp }}</updated>
  <author><name>zfse</name></author>
  {% for id, moment, document in entries %}
  <entry>
    <id>{{ id }}</id>
    <title type="text">{{ document.title or document.site | unicode_name }}</title>
    <link rel="alternate" href="{{ document.url | web_url or request.full_link('/site/' ~ document.site | urlencode) }}"/>
    <link rel="related" href="{{ request.full_link('/site/' ~ document.site | urlencode) }}"/>
    <author><name>{{ document.site | unicode_name }}</name></author>
    <published>{{ moment | timestamp }}</published>
    <updated>{{ moment | timestamp }}</updated>
    {% if document.blurb %}
    <summary type="text">{{ document.blurb }}</summary>
    {% endif %}
    {% for trait in document.traits %}
    <category term="{{ trait }}"/>
    {% endfor %}
  </entry>
  {% endfor %}
</feed>
