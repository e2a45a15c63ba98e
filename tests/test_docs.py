"""The README and the docs run, say what their code prints, and link to what exists.

Each page runs from the top in an empty folder:
- A toml block whose first line is `# name.toml` is saved under that name. `# name.toml, continued` adds to it.
- A csv block is saved under the last `name.csv` that the paragraph before it gives, if there is one.
- Python blocks run in one namespace.
- In an sh block, each line that starts with `survsim ` must exit 0. `survsim lab` runs only with --no-open.
- Each line of a text block straight after one of those must be in its output. Spacing is free, and ... is any text.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import matplotlib.pyplot as plt
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from survsim.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MARKDOWN = MarkdownIt().enable("table")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def run_command(line):
    """In this process, unless the line needs a shell."""
    words = shlex.split(line, comments=True)
    if words[1] == "lab" and "--no-open" not in words:
        return
    if {">", ">>", "|", "&&"} & set(words):
        command = f"{shlex.quote(sys.executable)} -m {line}"
        done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
        print(done.stdout, done.stderr)
        code = done.returncode
    else:
        code = main(words[1:])
    assert code == 0, line


def check_quote(quote, output):
    for line in quote.splitlines():
        pattern = ".*".join(re.escape(" ".join(piece.split())) for piece in line.split("..."))
        assert re.search(rf"(?<![\w.]){pattern}(?!\d)", " ".join(output.split())), f"{line!r} is not in:\n{output}"


def run_page(page, capsys):
    namespace, output, prose = {"__name__": "__main__"}, None, ""
    for block in MARKDOWN.parse(page.read_text(encoding="utf-8")):
        language = block.info.strip() if block.type == "fence" else None
        if language == "python":
            source = "\n" * (block.map[0] + 1) + block.content  # so that a traceback gives the page's own line
            exec(compile(source, str(page), "exec"), namespace)
        elif language == "sh":
            for line in block.content.replace("\\\n", " ").splitlines():
                if line.startswith("survsim "):
                    run_command(line)
        elif language == "toml" and (named := re.match(r"# (\S+\.toml)\n", block.content)):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(block.content, encoding="utf-8")
        elif language == "toml" and (named := re.match(r"# (\S+\.toml), continued\n", block.content)):
            Path(named[1]).write_text(Path(named[1]).read_text(encoding="utf-8") + block.content, encoding="utf-8")
        elif language == "csv" and (names := re.findall(r"`([\w-]+\.csv)`", prose)):
            Path(names[-1]).write_text(block.content, encoding="utf-8")
        elif block.type == "inline":
            prose = block.content
        elif language == "text" and output is not None:
            check_quote(block.content, output)
        output = "\n".join(capsys.readouterr()) if language in ("python", "sh") else None


def rendered(page):
    return BeautifulSoup(MARKDOWN.render(page.read_text(encoding="utf-8")), "html.parser")


def anchors(page):
    """As GitHub makes them from headings."""
    headings = rendered(page).find_all(re.compile(r"^h\d$"))
    return {re.sub(r"[^\w\- ]", "", heading.get_text().lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for tag in rendered(page).select("[href], [src], [srcset]"):
        link = tag.get("href") or tag.get("src") or tag.get("srcset")
        url = urlsplit(link)
        if not url.scheme:
            target = page.parent / unquote(url.path) if url.path else page
            if not target.exists() or (url.fragment and target.suffix == ".md" and url.fragment not in anchors(target)):
                yield link


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    plt.switch_backend("agg")
    yield
    plt.close("all")


@each_page
def test_the_code_runs_and_prints_what_is_quoted(page, capsys):
    run_page(page, capsys)


@each_page
def test_links_resolve(page):
    assert list(broken_links(page)) == []


@pytest.mark.parametrize(
    "text",
    [
        "```python\nassert 1 == 2\n```",
        "```sh\nsurvsim lasts d7x\n```",
        "```sh\nsurvsim lasts d7x > out.txt\n```",
        "```python\nprint('mean 120')\n```\n\n```text\nmean 12\n```",
        "```python\nprint('135.9%')\n```\n\n```text\n35.9%\n```",
    ],
)
def test_a_faulty_page_fails(text, tmp_path, capsys):
    (page := tmp_path / "page.md").write_text(text)
    with pytest.raises(AssertionError):
        run_page(page, capsys)


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    (page := tmp_path / "page.md").write_text("# The `top`\n[a](#the-top) [b](page.md#end) ![c](gone.svg)")
    assert list(broken_links(page)) == ["page.md#end", "gone.svg"]
