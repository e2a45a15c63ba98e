"""Times the built web page in Chromium, from a local server. It fails if a figure is past its limit.

python experiments/benchmarks/page.py               prints the table of docs/web.md
python experiments/benchmarks/page.py screenshot    writes docs/web.png
"""

import shutil
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
SITE = ROOT / "web" / "dist"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
WINDOW = {"width": 1440, "height": 900}
VISITS = 3

# Notes, by the page's own clock, when the first chart is up and when the first live answer is.
WATCH = """
window.times = {};
new MutationObserver(() => {
  if (document.querySelector(".chart svg")) times.read ??= performance.now();
  if (document.querySelector("main[data-state=done]")) times.live ??= performance.now();
}).observe(document, { subtree: true, childList: true, attributes: true });
"""
# Moves a slider one stop, and gives the time until another chart has been painted.
NUDGE = """slider => new Promise(done => {
  const chart = document.querySelector(".chart"), start = performance.now();
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))))
    .observe(chart, { childList: true });
  slider.stepUp();
  slider.dispatchEvent(new Event("input"));
})"""
# Keeps the longest time from a key to the next paint. The browser reports none under 16 ms.
KEYS = """() => {
  window.slowest = 16;
  new PerformanceObserver(found => {
    for (const one of found.getEntries()) if (one.name.startsWith("key")) slowest = Math.max(slowest, one.duration);
  }).observe({ type: "event", durationThreshold: 16 });
}"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def settle(page):
    page.wait_for_selector("main[data-state=done]", timeout=120_000)


def visit(context, address):
    page = context.new_page()
    page.add_init_script(WATCH)
    page.goto(address)
    settle(page)
    return page, page.evaluate("times")


def changes(page):
    times = []
    for _ in range(9):
        times.append(page.get_by_label("Carried, as a slider").evaluate(NUDGE))
        settle(page)
    return times


def typing(page):
    """With pauses long enough that answers are worked out and drawn between the words."""
    page.get_by_role("button", name="A house rule").click()
    editor = page.get_by_label("The rule, as TOML")
    editor.press("Control+End")
    page.evaluate(KEYS)
    for word in 'success = "exhaustion -= 1 if rolls > 3" # the heat passes in the end'.split(" "):  # noqa: SIM905
        page.keyboard.type(f"{word} ", delay=80)
        page.wait_for_timeout(300)
    settle(page)
    return page.evaluate("slowest")


def measure(browser, address, server):
    firsts = []
    for _ in range(VISITS):
        context = browser.new_context(viewport=WINDOW)
        page, times = visit(context, address)
        firsts.append(times)
        if len(firsts) < VISITS:
            context.close()
    page.evaluate("navigator.serviceWorker.ready.then(() => true)")
    redrawn, key = changes(page), typing(page)
    page.close()
    server.shutdown()
    server.server_close()
    _, offline = visit(context, address)
    size = sum(path.stat().st_size for path in SITE.rglob("*") if path.is_file())
    return [
        ("A chart to read, while Python loads", median(one["read"] for one in firsts) / 1000, 1, "s"),
        ("The first live answer", median(one["live"] for one in firsts) / 1000, 8, "s"),
        ("A change to the crossing, redrawn", median(redrawn) / 1000, 0.5, "s"),
        ("The slowest of nine such changes", max(redrawn) / 1000, None, "s"),
        ("The slowest key, while answers are worked out", key / 1000, 0.1, "s"),
        ("The first live answer of a second visit, with the server gone", offline["live"] / 1000, 8, "s"),
        ("The whole site", size / 1e6, 35, "MB"),
    ]


def screenshot(browser, address):
    page, _ = visit(browser.new_context(viewport=WINDOW), address)
    page.get_by_role("button", name="Pin this curve").click()
    page.get_by_label("Carried", exact=True).fill("24 gallons")
    page.get_by_label("Carried", exact=True).blur()
    page.wait_for_selector(".chart :text('24 gallons')")
    settle(page)
    page.mouse.move(0, 0)
    page.screenshot(path=ROOT / "docs" / "web.png")


def main():
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=SITE))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/"
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        if sys.argv[1:] == ["screenshot"]:
            return screenshot(browser, address)
        rows = measure(browser, address, server)
    print("| | Measured | Limit |\n|---|---|---|")
    for name, value, limit, unit in rows:
        print(f"| {name} | {value:.{1 if value > 1 else 2}f} {unit} | {f'{limit} {unit}' if limit else ''} |")
    return int(any(limit and value > limit for _, value, limit, _ in rows))


if __name__ == "__main__":
    sys.exit(main())
