"""The real server on a free loopback port, and a client that follows no redirect."""

import http.client
import json
import os
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import urlencode

from selectolax.lexbor import LexborHTMLParser

from zfse.web.app import App
from zfse.web.listening import listen
from zfse.web.secret import Secret
from zfse.web.served import ServedWorkspace
from zfse.web.server import serve


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)

    def all(self, selector):
        return LexborHTMLParser(self.text).css(selector)

    def texts(self, selector):
        return [" ".join(node.text().split()) for node in self.all(selector)]

    def link(self, label):
        return next(node.attributes["href"] for node in self.all("main a") if label in node.text())


class Client:
    def __init__(self, port, token, headers=()):
        self.port, self.token, self.headers = port, token, dict(headers)
        self.url = f"http://127.0.0.1:{port}"

    @property
    def owner(self):
        return self.sending({"Authorization": f"Bearer {self.token}"})

    def sending(self, headers):
        return Client(self.port, self.token, self.headers | headers)

    def request(self, method, path, body=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request(method, path, body, self.headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())

    def get(self, path, **parameters):
        return self.request("GET", f"{path}?{urlencode(parameters)}" if parameters else path)

    def post(self, path, **form):
        return self.request("POST", path, urlencode(form))

    def upload(self, path, name, content, **form):
        parts = [f'name="{field}"\r\n\r\n{value}'.encode() for field, value in form.items()]
        parts.append(f'name="file"; filename="{name}"\r\n\r\n'.encode() + content)
        body = b"".join(b"--edge\r\nContent-Disposition: form-data; %s\r\n" % part for part in parts) + b"--edge--\r\n"
        return self.sending({"Content-Type": "multipart/form-data; boundary=edge"}).request("POST", path, body)

    def found(self, query, **parameters):
        return [result["domainName"] for result in self.get("/api/search", q=query, **parameters).json["results"]]


@contextmanager
def served(workspace, log_requests=False):
    secret, listener, (until, stop) = Secret.of(workspace.paths), listen("127.0.0.1", 0), os.pipe()
    client = Client(listener.getsockname()[1], secret.token)
    app = App(ServedWorkspace(workspace.paths, {}), secret, log_requests=log_requests)
    thread = threading.Thread(target=serve, args=(app, listener, until))
    thread.start()
    try:
        yield client
    finally:
        os.close(stop)
        thread.join()
        os.close(until)
