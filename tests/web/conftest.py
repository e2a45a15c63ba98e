"""The built site, served from a sub-path. These tests are skipped until it is built."""

import threading
from filecmp import cmpfiles
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from browser.conftest import browser  # noqa: F401
from web.page import Page

from survsim.cli.main import main

WEB = Path(__file__).parents[2] / "web"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    if not (WEB / "dist" / "index.html").exists():
        pytest.skip("the site is not built: npm --prefix web install && npm --prefix web run build")
    sources = (path.relative_to(WEB.parent) for path in (WEB.parent / "survsim").rglob("*.py"))
    if any(cmpfiles(WEB.parent, WEB / "build" / "survsim", list(sources), shallow=False)[1:]):
        pytest.skip("survsim has changed since the site was built: npm --prefix web run build")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=WEB)) as server:
        server.site = f"http://127.0.0.1:{server.server_port}/dist/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def visit(server, browser):  # noqa: F811
    """Opens the site in a browser that has never seen it."""
    pytest.importorskip("playwright.sync_api").expect.set_options(timeout=60_000)

    def visit(link="", **settings):
        usual = {"viewport": {"width": 1400, "height": 1000}, "service_workers": "block"}
        page = Page(browser.new_context(**usual | settings), server.site)
        page.tab.goto(server.site + link)
        page.tab.wait_for_selector("main")
        return page

    return visit


@pytest.fixture(scope="module")
def shared(visit):
    return visit()


@pytest.fixture
def page(shared):
    """One visit serves a whole file of tests, since Python takes seconds to load."""
    shared.faults.clear()
    yield shared
    assert shared.faults == []


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """What the command line prints, beside the files of a question."""
    monkeypatch.chdir(tmp_path)

    def command(question, *words, format="markdown"):
        for document in filter(None, [question, question.get("journey")]):
            Path(f"{document['name']}.toml").write_text(document["text"], encoding="utf-8")
        for name, text in question["files"].items():
            Path(name).write_text(text, encoding="utf-8")
        assert main([*words, "--format", format]) == 0
        return capsys.readouterr().out

    return command
