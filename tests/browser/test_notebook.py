"""Displays and the explorer in JupyterLab, on a server that the test starts on loopback."""

import json
import os
import secrets
import subprocess
import sys
import time

import pytest
from publish.pictures import desert

NAME = "<script>alert(1)</script> $5 or $6"
CELLS = [
    "import survsim\nscenario = survsim.load('desert.toml')\nscenario",
    "result = survsim.simulate(scenario, 500, rng=1)\nresult",
    "result.plot()",
    "ax = result.plot('stages')",
    "survsim.explore(scenario, rng=1)",
    "scenario.set({'water.caried': '8 pints'})",
]
PATIENCE = 90  # seconds


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory):
    pytest.importorskip("jupyterlab")
    pytest.importorskip("ipywidgets")
    nbformat = pytest.importorskip("nbformat")
    folder, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    scenario = desert(name=NAME, party=[{"name": NAME, "count": 4, "vigor": "d6"}])
    (folder / "desert.toml").write_text(scenario.to_toml(), encoding="utf-8")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "try.ipynb")
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = {key: value for key, value in os.environ.items() if key != "MPLBACKEND"}
    env |= {home: str(folder / home) for home in homes} | {"JUPYTER_TOKEN": token}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with (folder / "log").open("w") as log:
        command = [sys.executable, "-m", "jupyterlab", *options]
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        yield f"{_wait_for(server, folder)}lab/tree/try.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait(PATIENCE)


def _wait_for(server, folder):
    deadline = time.monotonic() + PATIENCE
    while "is running at" not in (log := (folder / "log").read_text()):
        assert server.poll() is None and time.monotonic() < deadline, log
        time.sleep(0.1)
    (record,) = (folder / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")
    return json.loads(record.read_text())["url"]


def test_each_chart_shows_once_and_a_moved_slider_changes_the_explorers(tab, address):
    tab.set_default_timeout(PATIENCE * 1000)
    tab.set_viewport_size({"width": 1400, "height": 3400})  # cells out of view are not rendered
    tab.goto(address)
    tab.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'")
    tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    outputs = tab.locator(".jp-Cell-outputArea")
    explorer = outputs.nth(4)
    before = explorer.locator("img").get_attribute("src")
    assert [outputs.nth(cell).locator("img").count() for cell in range(5)] == [0, 1, 1, 1, 1]

    knob = explorer.locator(".survsim-knob", has_text="water carried")
    knob.locator(".noUi-handle").press("ArrowRight")
    explorer.locator("img[alt*='at first']").wait_for()
    assert explorer.locator("img").get_attribute("src") != before
    explorer.get_by_text("The scenario, to take away").click()
    explorer.get_by_text('carried = "41 pints"').wait_for()
    assert knob.locator("input").input_value() == "41 pints"
    assert not knob.locator(".widget-readout").is_visible()

    for typed, key, played in ("63", "Enter", "63 pints"), ("30 gallons", "Tab", "30 gallons"):
        knob.locator("input").fill(typed)
        knob.locator("input").press(key)
        explorer.get_by_text(f'carried = "{played}"').wait_for()
        assert knob.locator("input").input_value() == played
    with tab.expect_download() as saved:
        explorer.get_by_text("Save as scenario.toml").click()
    assert 'carried = "30 gallons"' in saved.value.path().read_text(encoding="utf-8")

    (mistake,) = outputs.nth(5).inner_text().strip().splitlines()
    assert mistake.startswith("survsim: ") and 'Did you mean "carried"?' in mistake

    assert NAME in outputs.nth(0).inner_text()
    assert f"{NAME}'s vigor" in explorer.inner_text()
    assert tab.locator(".jp-Cell-outputArea mjx-container").count() == 0
    assert tab.locator("[data-mime-type$=stderr]").count() == 1  # the mistake
    assert tab.errors == []
