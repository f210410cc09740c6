"""`public_url` behind a real nginx that ends TLS, set up as docs/web.md says."""

import http.client
import os
import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import feedparser
import pytest
import trustme

from tests.web.client import Answer, Client
from tests.web.sample import site

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
DOCUMENTED = re.search(r"```nginx\n(.*?)```", (Path(__file__).parents[2] / "docs" / "web.md").read_text(), re.S)[1]
CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    server {{ listen 127.0.0.1:{port} ssl; ssl_certificate site.pem; ssl_certificate_key site.pem; {location} }}
}}
"""
HOST = "search.example.test"

pytestmark = pytest.mark.skipif(not NGINX, reason="needs nginx on the PATH")


class Visitor(Client):
    """Reaches the proxy on loopback, under its public name."""

    authority = trustme.CA()

    def sending(self, headers):
        return Visitor(self.port, self.token, self.headers | headers)

    def request(self, method, path, body=None):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.authority.configure_trust(context)
        with closing(http.client.HTTPConnection(HOST, self.port)) as connection:
            plain = socket.create_connection(("127.0.0.1", self.port), timeout=30)
            connection.sock = context.wrap_socket(plain, server_hostname=HOST)
            connection.request(method, path, body, self.headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())


@contextmanager
def nginx(folder, server, prefix):
    location = DOCUMENTED.replace("location /", f"location {prefix}/").replace(":8080", f":{server.port}")
    Visitor.authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(folder / "site.pem")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(CONFIG.format(port=port, location=location))
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf"]) as process:
        try:
            while not (folder / "nginx.pid").exists():  # It is written once the port is open.
                assert process.poll() is None
                time.sleep(0.01)
            yield Visitor(port, server.token)
        finally:
            process.kill()


@pytest.mark.parametrize("prefix", ["", "/find"])
def test_visitors_and_the_owner_work_through_the_proxy(workspace, server, tmp_path, prefix):
    workspace.add_pages({"https://a.test/": site("Loom", "loom"), "https://a.test/warp": site("Warp", "loom")})
    with nginx(tmp_path, server, prefix) as visitor:
        origin = f"https://{HOST}:{visitor.port}"
        assert visitor.get(f"{prefix}/").status == 421
        workspace.configure(public_url=origin + prefix)

        results = visitor.get(f"{prefix}/search", q="loom")
        named = [node.attributes.get("href") or node.attributes["src"] for node in results.all("[href], [src]")]
        own = {path for path in named if path.startswith("/")}
        assert len(own) > 10 and all(path.startswith(f"{prefix}/") for path in own)
        statuses = {path: visitor.get(path.partition("#")[0]).status for path in own}
        assert {path: status for path, status in statuses.items() if status != 200} == {f"{prefix}/settings": 403}

        feed = feedparser.parse(visitor.get(f"{prefix}/feed.atom", q="loom").text)
        assert {link.rel: link.href for link in feed.feed.links}["self"] == f"{origin}{prefix}/feed.atom?q=loom"
        assert f'"{origin}{prefix}/search?q={{searchTerms}}"' in visitor.get(f"{prefix}/opensearch.xml").text
        assert len(visitor.get(f"{prefix}/search", q="loom", format="json").json["results"]) == 2
        # The proxy connects from loopback, which must not make its visitors local.
        assert visitor.request("POST", f"{prefix}/v1/ranker/query", '{"user_query": "loom"}').status == 403

        browser = visitor.sending({"Origin": origin})
        signed_in = browser.post(f"{prefix}/sign-in", token=server.token)
        cookie = signed_in.headers["Set-Cookie"]
        assert "Secure" in cookie and f"Path={prefix}/" in cookie
        owner = browser.sending({"Cookie": cookie.partition(";")[0]})
        csrf = owner.get(signed_in.headers["Location"]).all("[name=csrf]")[0].attributes["value"]
        blocked = owner.post(f"{prefix}/settings/block", csrf=csrf, domain="a.test")
        assert owner.get(blocked.headers["Location"]).texts("[role=status]")[0].startswith("Blocked a.test")
        names = b"# list\n" * 200_000 + b"b.test\n"  # more than nginx takes by default
        uploaded = owner.upload(f"{prefix}/work/zones/upload", "names.txt", names, csrf=csrf)
        assert uploaded.status == 303 and (workspace.paths.zone_files / "names.txt").exists()
