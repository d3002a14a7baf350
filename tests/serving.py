"""A static web host on loopback, which can break off a file and resume one."""

import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit


@contextmanager
def served(folder):
    """Yields the `url`, the paths sent `whole` and the bytes `sent`. Set `cut` to end of a path."""
    host = SimpleNamespace(whole=[], sent=0, cut=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = unquote(urlsplit(self.path).path)
            if not (file := folder / path.lstrip("/")).is_file():
                return self.send_error(404)
            start = int(re.search(r"\d+", self.headers.get("Range", "0"))[0])
            content = file.read_bytes()[start:]
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if host.cut and path.endswith(host.cut):
                content = content[: len(content) // 2]
            else:
                host.whole.append(path)
            host.sent += len(content)
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False) as server:
        server.request_queue_size = 64
        server.server_bind()
        server.server_activate()
        host.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield host
        server.shutdown()
