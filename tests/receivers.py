"""Servers on loopback that take the site's messages."""

import email
import email.policy
import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from aiosmtpd.controller import Controller


@contextmanager
def mail_server():
    """Gives its port, and the list that messages arrive in."""
    inbox = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            inbox.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    controller = Controller(Handler(), hostname="127.0.0.1", port=port, server_hostname="localhost", ready_timeout=30)
    controller.start()
    try:
        yield port, inbox
    finally:
        controller.stop()


@contextmanager
def web_server():
    """It answers with its `status` and `reply`, and keeps each request's headers and body in `received`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.received.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            server.paths.append(self.path)
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            if server.reply:
                self.wfile.write(json.dumps(server.reply).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.reply, server.received, server.paths = 200, None, [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
