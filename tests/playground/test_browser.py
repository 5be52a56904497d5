"""The playground in headless Chromium. Every test also checks that the page stays on its own server."""

import shutil
import threading

import made_up
import pytest
from made_up import foreign
from playwright.sync_api import expect, sync_playwright

import wordzoo
from wordzoo import catalogue
from wordzoo.pairs import Pairs, joined_sources
from wordzoo.playground import shelf
from wordzoo.playground.server import listen
from wordzoo.vectors import write_vectors
from wordzoo.workflows.translating import start

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
MARKUP = '<img src=x onerror="top[`ran`]=1"><script>top[`ran`]=1</script> <b>bold</b> **a** &amp;'
ODD_WORD = '<i>"a.b"</i>'
PHRASES = made_up.phrases(50)
FRENCH = [foreign(text) for text in PHRASES.sources]

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no Chromium on the PATH")


def translator(name, pairs):
    kind = catalogue.model_class(name)
    return start(kind, kind.settings_class().changed(made_up.tiny(name)["set"]), pairs)


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)  # a model is loaded and traced behind the first answer
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, monkeypatch):
    """Opens the page on paths, and on live models by name, which spares exporting them."""
    context, servers, outside, faults = browser.new_context(), [], [], []

    def guard(route):
        if route.request.url.startswith(f"http://127.0.0.1:{servers[0].port}/"):
            return route.continue_()
        outside.append(route.request.url)
        return route.abort()

    def opened(*paths, **live):
        load = shelf.model_or_vectors
        monkeypatch.setattr(
            shelf, "model_or_vectors", lambda name: live[name] if name in live else load(name)
        )
        servers.append(listen(shelf.Shelf([*map(str, paths), *live]), 0))
        threading.Thread(target=servers[0].serve_forever, args=[0.05]).start()
        context.route("**/*", guard)
        page = context.new_page()
        page.on("websocket", lambda socket: outside.append(socket.url))
        page.on("pageerror", faults.append)
        # A request that the page's own policy stops never reaches `guard`, but it shows here.
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto(f"http://127.0.0.1:{servers[0].port}/")
        return page

    yield opened
    ran = [page.evaluate("window.ran") for page in context.pages]
    context.close()
    for server in servers:
        server.shutdown()
    assert (outside, faults, ran) == ([], [], [None])


def submit(page, text):
    expect(page.locator("#answer")).not_to_be_empty()
    page.locator("#text").fill(text)
    page.locator("#go").click()


def choose(page, caption, option):
    page.locator("label", has_text=caption).get_by_role("button").click()
    page.get_by_role("option", name=option, exact=True).click()


def test_a_run_classifies_with_evidence_and_markup_stays_text(visit, kim_run):
    page, text = visit(kim_run), f"The film was not good {MARKUP} and."
    (expected,) = wordzoo.load(kim_run).predict([text])
    submit(page, text)
    expect(page.locator("h2")).to_have_text(expected["label"])
    expect(page.locator(".meter span").first).to_have_text(f"{expected['confidence']:.0%}")
    frame = page.frame_locator("iframe")
    expect(frame.locator(".sentence")).to_have_text([text])
    assert frame.locator("img, script, .sentence b").count() == 0
    marks, colours = frame.locator(".sentence mark"), "marks => marks.map(m => m.style.background)"
    assert "good" in marks.all_inner_texts()
    before, (other,) = marks.evaluate_all(colours), set(expected["probabilities"]) - {expected["label"]}
    choose(page, "Evidence for", other)
    expect(frame.locator("header")).to_contain_text(f"explained: {other}")
    assert [("40, 130" in own) for own in marks.evaluate_all(colours)] == [
        "40, 130" not in own for own in before
    ]


def test_it_translates_in_the_chosen_direction_and_draws_the_map(visit):
    model = translator("luong", Pairs.of_directions([PHRASES, Pairs(PHRASES.sources, FRENCH, ("en", "fr"))]))
    model.assign({name: 3 * array for name, array in model.arrays().items()})  # so that the tag matters
    page, text = visit(captions=model), "big <b>red</b> dog"
    german, french = (model.align([text], language="en", target_language=code)[0] for code in ("de", "fr"))
    assert german["alignment"] != french["alignment"]
    submit(page, text)
    choose(page, "Direction", "en → fr")
    frame, weights = (
        page.frame_locator("iframe"),
        [f"{own:.2f}" for row in french["alignment"] for own in row],
    )
    expect(page.locator("h2")).to_have_text(model.translate([text], language="en", target_language="fr")[0])
    expect(frame.locator("thead th")).to_have_text(["", *french["source"]])
    expect(frame.locator("tbody th")).to_have_text(french["target"])
    assert frame.locator("td").evaluate_all("cells => cells.map(cell => cell.title)") == weights != []
    assert frame.locator("b").count() == 0


def test_neighbours_lead_from_language_to_language(visit, tmp_path):
    write_vectors(made_up.aligned_vectors([*made_up.THEMES[0], ODD_WORD]), tmp_path / "words.vec")
    page = visit(tmp_path / "words.vec")
    submit(page, MARKUP)
    expect(page.get_by_role("alert")).to_contain_text(f"no vector for '{MARKUP}'")
    page.locator("#text").fill("Cat")
    page.locator("#text").press("Enter")
    english, french, _ = (page.locator(".columns > div").nth(at).locator("button") for at in range(3))
    expect(french.first).to_have_text(f"{foreign('cat')}1.00")
    english.filter(has_text=ODD_WORD).click()
    expect(page.locator("h2")).to_have_text(ODD_WORD)
    french.first.click()
    expect(page.locator("h2")).to_have_text(foreign(ODD_WORD))
    expect(english.first).to_have_text(f"{ODD_WORD}1.00")
    assert page.locator("#answer i, #answer img").count() == 0


@pytest.mark.slow
def test_the_list_switches_between_ratings_several_sources_and_a_missing_model(visit, tmp_path):
    sources = list(map(joined_sources, zip(PHRASES.sources, FRENCH, strict=True)))
    both = translator("multi_source", Pairs(sources, PHRASES.targets, ("en+fr", "de")))
    page = visit(tmp_path, hotels=made_up.untrained("weighted_mil", made_up.aspect_reviews(20)), both=both)
    expect(page.get_by_role("alert")).to_contain_text("There is no run")
    page.get_by_text("hotels", exact=True).click()
    submit(page, "The room was good.")
    expect(page.locator(".meter > div:first-child")).to_have_text(["room", "food"])
    page.get_by_text("both", exact=True).click()
    expect(page.get_by_text("A line for each source: en, fr")).to_be_visible()
    submit(page, "red dog")
    expect(page.get_by_role("alert")).to_contain_text("reads 2 sources")
    submit(page, f"red dog\n{foreign('red dog')}")
    expect(page.locator("h2")).to_have_text(both.translate([("red dog", foreign("red dog"))])[0])
