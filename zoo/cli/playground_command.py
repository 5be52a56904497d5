"""wordzoo playground"""

import importlib.util
import sys
import threading
import webbrowser

from absl import flags

from wordzoo.cli import common
from wordzoo.errors import UserError
from wordzoo.pretrained import PRETRAINED


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_multi_string(
        "model", [], "A run, a SavedModel, a vectors file or a name (default: all pretrained models).", values
    )
    flags.DEFINE_integer("port", 8050, "The port on 127.0.0.1; 0 takes any free one.", 0, 65535, values)
    flags.DEFINE_bool("browser", True, "Open the page, when run from a terminal.", values)


def run(values: flags.FlagValues) -> None:
    if importlib.util.find_spec("dash") is None:
        raise UserError(
            "The playground needs its extra: run pip install '.[playground]' in wordzoo's folder."
        )
    from wordzoo.playground.server import listen
    from wordzoo.playground.shelf import Shelf

    shelf = Shelf(values.model or list(PRETRAINED))
    for name in values.model:  # so that a mistake shows here, and at once
        shelf.load(name)
    server = listen(shelf, values.port)
    url = f"http://{server.host}:{server.port}/"
    common.print_lines([url])
    if values.browser and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()  # some browsers block
    server.serve_forever()
