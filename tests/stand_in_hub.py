"""The Hugging Face hub's protocol on loopback, with faults on request."""

import hashlib
import json
import re
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

PAGE = 3  # entries of a listing


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.commits, self.main = {}, {}  # files by commit, and each repository's latest
        self.downloads, self.requests = Counter(), []
        self.faults = []  # each a pattern of requests, and a status or "drop", used once

    def push(self, repository, files):
        commit = hashlib.sha1(repr(files).encode()).hexdigest()
        self.commits[commit], self.main[repository] = files, commit
        return commit


class Answer(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        hub, address = self.server, urlsplit(self.path)
        hub.requests.append(request := f"{self.command} {unquote(self.path)}")
        self.fault = next((own for own in hub.faults if re.search(own[0], request)), None)
        if self.fault:
            hub.faults.remove(self.fault)
            if self.fault[1] != "drop":
                return self.send(self.fault[1])
        route = r"/(?:api/)?(.+?)/(resolve|tree)/([^/]+)/?(.*)"
        found = re.fullmatch(route, unquote(address.path))
        if not found or found[1] not in hub.main:
            return self.send(401, {"X-Error-Code": "RepoNotFound"})
        repository, action, revision, name = found.groups()
        commit = hub.main[repository] if revision == "main" else revision
        if commit not in hub.commits:
            return self.send(404, {"X-Error-Code": "RevisionNotFound"})
        if action == "tree":
            return self.list(commit, address)
        return self.download(commit, name)

    do_HEAD = do_GET

    def list(self, commit, address):
        start, files = (
            int(parse_qs(address.query).get("cursor", [0])[0]),
            self.server.commits[commit],
        )
        entries = [
            {"type": "file", "path": name, "size": len(files[name]), "oid": "0" * 40}
            for name in sorted(files)[start : start + PAGE]
        ]
        following = f"{self.server.address}{address.path}?recursive=True&cursor={start + PAGE}"
        link = {"Link": f'<{following}>; rel="next"'} if start + PAGE < len(files) else {}
        self.send(200, link, json.dumps(entries).encode())

    def download(self, commit, name):
        headers, content = {"X-Repo-Commit": commit}, self.server.commits[commit].get(name)
        if content is None:
            return self.send(404, headers | {"X-Error-Code": "EntryNotFound"})
        headers["ETag"] = f'"{hashlib.sha256(content).hexdigest()}"'
        if start := int(re.sub(r"\D", "", self.headers.get("Range", "0").split("-")[0])):
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        self.server.downloads[name] += self.command == "GET" and not self.fault
        return self.send(206 if start else 200, headers, content[start:])

    def send(self, status, headers=(), body=b""):
        self.send_response(status)
        for name, value in (dict(headers) | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if self.fault else body)
        self.close_connection = bool(self.fault) and self.fault[1] == "drop"

    def log_message(self, *_):
        pass
