import pytest

from zfse import ConfigError, UsageError, Workspace
from zfse.config import General
from zfse.spider.settings import Spider

ORIGINAL_STYLE = """
[General]
version = "1.0"
log_file = true
log_console = true
metric_output_per_seconds = 30
listen_addr = "127.0.0.1"
listen_port = "8081"
num_thread_hint = 4
file_bulk_output_qty = 10000
connection_protocol = "https"
request_timeout_in_seconds = 5
min_content_length_in_bytes = 128
max_content_length_in_bytes = 409600
content_read_limit_in_bytes = 4096
concurrent_connections = 512
indexer_output_limit = 500
[[PreCrawlFilters]]
type = "builtin.unique_domain"
b_nameserver_check = true
b_discard_properties = true
[[PreCrawlFilters]]
type = "builtin.length_filter"
min_length = 0
max_length = 14
[[PreCrawlFilters]]
type = "builtin.discard_high_entropy"
discard_ratio = 0.6
[[PreCrawlFilters]]
type = "builtin.url_regex"
url_regex = ".*"
[[PostCrawlFilters]]
type = "builtin.description_filter"
description_regex = "(.*?)"
[Indexer]
type = "builtin.basic_indexer"
[[Rankers]]
type = "builtin.indexer_ranker"
weight = 1.0
[[Rankers]]
type = "builtin.random_ranker"
weight = 1
"""


def loaded(workspace, text):
    workspace.paths.config.write_bytes(text.encode())
    return workspace.config


def types(steps):
    return [step.type.partition(".")[2] for step in steps]


def test_empty_config_means_the_same_as_the_one_that_init_writes(workspace, tmp_path):
    empty, written = loaded(workspace, ""), Workspace.init(tmp_path / "new").config
    assert empty.general == written.general == General()
    assert empty.table(Spider) == written.table(Spider)
    for stage in ("indexers", "rankers"):
        assert [(s.type, s.weight) for s in getattr(empty, stage)] == [
            (s.type, s.weight) for s in getattr(written, stage)
        ]
    assert "length_filter" not in types(written.pre_crawl_filters)


def test_config_of_the_go_original_works_and_gains_the_default_filters(workspace):
    config = loaded(workspace, ORIGINAL_STYLE)
    assert config.general.listen_port == 8081
    assert types(config.pre_crawl_filters)[:3] == ["parking_nameservers", "unique_domain", "length_filter"]
    assert types(config.post_crawl_filters) == ["junk_filter", "description_filter"]
    assert types(config.indexers) == ["basic_indexer"]


def test_config_saved_on_windows_reads_the_same(workspace):
    clean = loaded(workspace, ORIGINAL_STYLE).general
    assert loaded(workspace, "\ufeff" + ORIGINAL_STYLE.replace("\n", "\r\n")).general == clean


def test_config_in_another_encoding_is_refused_by_name(workspace):
    workspace.paths.config.write_bytes(f"# Größe\n{ORIGINAL_STYLE}".encode("latin-1"))
    with pytest.raises(UsageError, match=r"config\.toml is not UTF-8"):
        _ = workspace.config


def test_any_handler_can_be_turned_off(workspace):
    config = loaded(workspace, '[[PostCrawlFilters]]\ntype = "builtin.junk_filter"\nenabled = false')
    assert config.post_crawl_filters == []


FILTER = '[[PreCrawlFilters]]\ntype = "builtin.unique_domain"\n[[PreCrawlFilters]]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            FILTER + 'type = "builtin.length_filter"\nmax_lenght = 3',
            '[[PreCrawlFilters]] #2 (builtin.length_filter) has no option "max_lenght". Did you mean "max_length"?',
        ),
        (FILTER + 'type = "builtin.lenght_filter"', 'Did you mean "builtin.length_filter"?'),
        (FILTER + 'type = "length_filter"', 'Did you mean "builtin.length_filter"?'),
        (FILTER + 'type = "builtin.basic_indexer"', "#2: builtin.basic_indexer belongs in [[Indexer]]"),
        (FILTER + "max_length = 3", "#2 needs a line type ="),
        (FILTER + 'type = "builtin.url_regex"\nurl_regex = "*"', 'url_regex = "*": not a regular expression'),
        (FILTER + 'type = "builtin.url_regex"\nurl_regex = "\\.dev"', "'single quotes'"),
        ("[General]\nconcurent_connections = 3", 'Did you mean "concurrent_connections"?'),
        ('[General]\nconcurrent_connections = "many"', 'concurrent_connections = "many": expected a whole number'),
        ("[General]\nconcurrent_connections = 0", "expected a whole number >= 1"),
        ("[General]\nrequest_timeout_in_seconds = nan", "expected a number"),
        ('[General]\nconnection_protocol = "htps"', 'Did you mean "https"?'),
        ('[General]\nallow_networks = ["10.0.0/8"]', "allow_networks: '10.0.0/8' does not appear"),
        ('[General]\ndns_servers = ["resolver"]', "dns_servers: 'resolver' does not appear"),
        ('[General]\ncontact = "me\\r\\nX-Evil: 1"', "contact must be one line"),
        ("[general]", 'Did you mean "General"?'),
        ("[[General]]", "must be one table"),
        ('contact = "me"', "belongs below the line [General]"),
        ("[General]\nlog_file = True", "line 2"),
        ('[[Rankers]]\ntype = "builtin.indexer_ranker"\nweight = -1', "weight = -1: expected a number >= 0"),
        ('[[Rankers]]\ntype = "builtin.indexer_ranker"\nweight = 0', "with a weight above 0"),
    ],
)
def test_a_mistake_gets_one_line_with_its_place(workspace, text, message):
    with pytest.raises(ConfigError) as raised:
        loaded(workspace, text)
    assert str(raised.value).startswith("config.toml: ")
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


def test_variables_override_the_file_and_arguments_the_variables(workspace, monkeypatch):
    workspace.configure(listen_port=1)
    monkeypatch.setenv("ZFSE_LISTEN_PORT", "2")
    monkeypatch.setenv("ZFSE_LOG_FILE", "false")
    monkeypatch.setenv("ZFSE_ALLOW_NETWORKS", "10.0.0.0/8, fd00::/8")
    general = workspace.config.general
    assert (general.listen_port, general.log_file, general.allow_networks) == (2, False, ("10.0.0.0/8", "fd00::/8"))
    assert Workspace(workspace.root, listen_port=3).config.general.listen_port == 3


def test_wrong_variable_is_named(workspace, monkeypatch):
    monkeypatch.setenv("ZFSE_LISTEN_PORT", "http")
    with pytest.raises(ConfigError, match="ZFSE_LISTEN_PORT"):
        _ = workspace.config


def test_resolvers_in_every_spelling():
    general = General(dns_servers=("127.0.0.1", "127.0.0.1:5353", "::1", "[::1]:5353"))
    assert general.resolvers() == [("127.0.0.1", 53), ("127.0.0.1", 5353), ("::1", 53), ("::1", 5353)]
