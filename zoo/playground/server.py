"""Serving the page to this machine alone."""

import logging
import socket
from typing import Any

from werkzeug.serving import BaseWSGIServer, make_server

from wordzoo.errors import UserError
from wordzoo.playground.app import build
from wordzoo.playground.shelf import Shelf

HOST = "127.0.0.1"


def listen(shelf: Shelf, port: int) -> BaseWSGIServer:
    """Not `Dash.run`, which takes its host and its debugger from the environment."""
    app = build(shelf)
    app.server.config["TRUSTED_HOSTS"] = [HOST, "localhost"]  # a site may point a name of its own here
    policy = (
        f"default-src 'self'; script-src 'self' {' '.join(app.csp_hashes())}; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'self'"
    )

    @app.server.after_request
    def keep_local(response: Any) -> Any:
        response.headers["Content-Security-Policy"] = policy
        return response

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    try:
        listener = socket.create_server((HOST, port))  # Werkzeug would exit with a message of its own
    except OSError:
        raise UserError(f"Cannot use port {port}; give another --port, or 0 for any free one.") from None
    with listener:
        return make_server(HOST, listener.getsockname()[1], app.server, threaded=True, fd=listener.fileno())
