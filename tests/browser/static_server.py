"""A static file server on loopback, for the site's tests and its benchmark."""

import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path.endswith(".wasm"):
            self.server.wasm_gate.wait()
        if any(part in self.path for part in self.server.dropped_paths):
            self.close_connection = True
        else:
            with suppress(ConnectionError):  # the tab was closed
                super().do_GET()

    def log_message(self, *_arguments):
        pass


@contextmanager
def serve_directory(directory):
    """Clearing `wasm_gate` delays Python. A path that contains one of `dropped_paths` fails."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=directory)) as server:
        server.url = f"http://localhost:{server.server_port}"
        server.wasm_gate, server.dropped_paths = threading.Event(), []
        server.wasm_gate.set()
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.wasm_gate.set()
            server.shutdown()
