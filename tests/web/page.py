"""The page, driven as a visitor would."""

import base64
import json
import zlib
from pathlib import Path

from survsim.web.starters import starters

EXAMPLES = {(one["question"]["way"], one["title"]): one["question"] for one in starters()["examples"]}
CROSSING = EXAMPLES["journey", "crossing"]
HEATSTROKE = EXAMPLES["rule", "heatstroke"]


def fragment(question):
    packed = zlib.compress(json.dumps(question).encode())
    return f"#1.{base64.urlsafe_b64encode(packed).decode().rstrip('=')}z"


class Page:
    """`faults` lists errors, scripts that ran, and requests to anywhere but the site."""

    def __init__(self, context, site):
        self.tab, self.site, self.faults = context.new_page(), site, []
        self.tab.set_default_timeout(90_000)
        self.tab.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        self.tab.on("pageerror", lambda error: self.faults.append(str(error)))
        self.tab.on("dialog", lambda dialog: (self.faults.append(f"a script ran: {dialog.message}"), dialog.dismiss()))
        context.on("request", lambda one: one.url.startswith((site, "blob:")) or self.faults.append(one.url))

    def follow(self, link):
        """As when a link is pasted into the address bar of the open page."""
        self.tab.evaluate("history.replaceState(null, '', location.pathname)")
        self.tab.evaluate("document.querySelector('.panel > *').dataset.old = true")
        self.tab.goto(self.site + link)
        self.tab.wait_for_selector("[data-old]", state="detached")

    def ask(self, question, **changes):
        self.follow(fragment(question | changes))
        return self.settled()

    def settled(self, state="done"):
        self.tab.wait_for_selector("main:not([data-state=working])")
        assert self.tab.get_attribute("main", "data-state") == state, self.tab.locator(".trouble").all_inner_texts()
        return self

    def button(self, name):
        return self.tab.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()
        return self

    def box(self, label):
        return self.tab.get_by_label(label, exact=True)

    def saved(self, name):
        with self.tab.expect_download() as download:
            self.press(name)
        return Path(download.value.path()).read_bytes()

    @property
    def text(self):
        """The scenario or the rule."""
        return self.saved("Save").decode()

    @property
    def markdown(self):
        return self.saved("Markdown").decode()

    @property
    def chart(self):
        return self.tab.locator(".chart")

    @property
    def answer(self):
        return self.tab.locator(".answer")
