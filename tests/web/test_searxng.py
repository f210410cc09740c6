import pytest

from tests.web.blogs import days_ago

OPEN_WEBUI = {"pageno": 1, "safesearch": 1, "language": "en-US", "time_range": "", "categories": "", "theme": "simple"}


def ask(server, query, path="/search", **parameters):
    return server.sending({"Accept": "text/html"}).get(path, q=query, format="json", **parameters)


def titles(server, query, **parameters):
    return {result["title"] for result in ask(server, query, **parameters).json["results"]}


@pytest.mark.parametrize("path", ["/search", "/"])
def test_it_answers_what_open_webui_sends(blogs, path):
    answer = ask(blogs, "heddle", path, **OPEN_WEBUI).json
    (result,) = answer["results"]
    assert (answer["query"], answer["number_of_results"], answer["suggestions"]) == ("heddle", 1, [])
    assert (result["url"], result["engine"]) == ("https://anna.test/heddle", "zfse")
    assert "On the loom and its heddle" in result["content"]
    assert result["publishedDate"] == f"{days_ago(20)}T00:00:00"


def test_empty_values_are_no_filters(blogs):
    empty = dict.fromkeys(OPEN_WEBUI, "")
    assert ask(blogs, "loom", **empty).json == ask(blogs, "loom").json == ask(blogs, "loom", language="all").json
    assert blogs.get("/search", q="loom", format="").headers.get_content_type() == "text/html"


def test_pages_follow_each_other_in_the_order_of_their_scores_and_then_are_empty(sample):
    results = [each for number in (1, 2, 3, 4) for each in ask(sample, "tomato garden", pageno=number).json["results"]]
    by_score = sorted(results, key=lambda result: -result["score"])
    expected = sample.get("/api/search", q="tomato garden", limit=40).json["results"]
    assert len(results) > 20 and [each["url"] for each in by_score] == [each["url"] for each in expected]
    assert ask(sample, "tomato", pageno=5_000).json["results"] == []


def test_language_narrows_but_never_takes_all_matches_away(blogs):
    assert titles(blogs, "loom", language="de-DE") == {"Garten"}
    assert "Garten" not in titles(blogs, "loom OR", language="en")
    assert titles(blogs, "Wolle", language="en-US") == titles(blogs, "loom lang:de", language="en") == {"Garten"}


@pytest.mark.parametrize(("span", "count"), [("day", 1), ("week", 2), ("month", 3), ("year", 4), ("None", 5)])
def test_time_range_goes_by_the_date_of_publishing(blogs, span, count):
    assert len(titles(blogs, "site:anna.test loom", time_range=span)) == count


def test_safesearch_leaves_out_adult_pages(blogs):
    assert ["Adult" in titles(blogs, "loom", safesearch=level) for level in (0, 1, 2)] == [True, False, False]


def test_a_suggestion_holds_only_what_was_typed(sample):
    assert ask(sample, "tomatto", **OPEN_WEBUI).json["suggestions"] == ["tomato"]


def test_a_page_that_forbids_snippets_has_no_content(sample):
    assert [result["content"] for result in ask(sample, "marmalade").json["results"]] == [""]


@pytest.mark.parametrize("wrong", [{"q": ""}, {"q": "lang:"}, {"pageno": 0}, {"time_range": "era"}, {"safesearch": 3}])
def test_a_wrong_parameter_is_an_error_in_json(sample, wrong):
    answer = sample.get("/search", **{"q": "loom", "format": "json", "safesearch": 1} | wrong)
    assert answer.status == 400 and answer.json["error"]


def test_a_format_that_is_not_served_is_refused(sample):
    assert sample.get("/search", q="loom", format="csv").status == 400
