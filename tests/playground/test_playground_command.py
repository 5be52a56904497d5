import socket
import sys
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import commands
import made_up
import pytest
from werkzeug.serving import BaseWSGIServer

import wordzoo
from wordzoo.playground import shelf
from wordzoo.pretrained import PRETRAINED


def while_serving(monkeypatch, look, *flags):
    """What `look(server)` finds, while the server answers one request; and the command's output."""
    found = []

    def serve_once(server):
        with server, ThreadPoolExecutor(1) as pool:
            server.timeout, answer = 30, pool.submit(look, server)
            server.handle_request()
            found.append(answer.result())

    monkeypatch.setattr(BaseWSGIServer, "serve_forever", serve_once)
    code, output, errors = commands.call("playground", "--port=0", *flags)
    assert code == 0, errors
    return found[0], output


def get(server, path, **headers):
    request = urllib.request.Request(f"http://127.0.0.1:{server.port}/{path}", headers=headers)
    try:
        with urllib.request.urlopen(request, timeout=30) as response:
            return response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code


def test_it_offers_every_pretrained_model_on_loopback_and_loads_none(monkeypatch):
    monkeypatch.setenv("HOST", "0.0.0.0")  # which Dash's own way of starting obeys
    monkeypatch.setattr(shelf, "model_or_vectors", pytest.fail)
    ((host, port), layout), output = while_serving(
        monkeypatch, lambda server: (server.socket.getsockname(), get(server, "_dash-layout"))
    )
    assert (host, output) == ("127.0.0.1", f"http://127.0.0.1:{port}/\n")
    assert all(name in layout for name in PRETRAINED)


def test_it_answers_under_no_other_name(monkeypatch):
    assert while_serving(monkeypatch, lambda server: get(server, "", Host="elsewhere.invalid"))[0] == 400


def test_the_page_cannot_open_a_model_that_is_not_on_offer(kim_run):
    with pytest.raises(wordzoo.UserError, match="on offer"):
        shelf.Shelf(["sentiment_en"]).load(str(kim_run))


def test_without_the_extra_one_sentence_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "dash", None)
    code, _, errors = commands.call("playground")
    assert code == 1 and "pip install '.[playground]'" in errors and errors.count("\n") == 1


def test_a_missing_model_another_task_and_a_taken_port_are_refused_at_once(tmp_path, monkeypatch):
    assert "does not exist" in commands.call("playground", f"--model={tmp_path}/nothing")[2]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in commands.call("playground", f"--port={taken.getsockname()[1]}")[2]
    monkeypatch.setattr(shelf, "model_or_vectors", lambda _: wordzoo.train("ngram_lm", made_up.themed(20)))
    assert "words is none of them" in commands.call("playground", "--model=words")[2]
