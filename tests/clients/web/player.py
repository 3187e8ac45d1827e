"""Plays at the web table by clicks or taps, and keeps what the page was sent."""

import json
import re

# Copies each reply as the page reads it, since the browser keeps no body for a stream.
LISTENER = """
const plain = fetch;
window.fetch = async (...request) => {
  const response = await plain(...request);
  const [reader, id] = [response.clone().body.getReader(), Math.random()];
  const copy = async () => {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      heard(id, Array.from(chunk.value, (byte) => String.fromCharCode(byte)).join(""));
    }
  };
  copy().catch(() => {});
  return response;
};
"""
STEP = """() => document.querySelector("dialog") ? "dialog" : document.querySelector("[data-key=review]") ? "over"
    : document.querySelector("[data-turn]") && "turn"
"""


class Player:
    def __init__(self, page, touch):
        self.page, self.touch, self.problems, self._bodies = page, touch, [], {}
        page.set_default_timeout(30_000)
        page.on("console", lambda message: self.problems.append(message.text))
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("request", self._check_host)
        page.expose_function("heard", lambda key, text: self._bodies.setdefault(key, []).append(text))
        page.add_init_script(LISTENER)

    def _check_host(self, request):
        if not request.url.startswith("http://127.0.0.1:"):
            self.problems.append(f"asked for {request.url}")

    def __getitem__(self, key):
        return self.page.locator(f'[data-key="{key}"]')

    def press(self, target):
        target = self[target] if isinstance(target, str) else target
        if target.get_attribute("data-card"):  # by its corner, since the next card covers the rest
            return (target.tap if self.touch else target.click)(position={"x": 10, "y": 25})
        return target.tap() if self.touch else target.click()

    def start(self, game, button="play", **form):
        self.press(game)
        for key, value in form.items():
            (self[key].fill if key in ("name", "target") else self[key].select_option)(value)
        self.press(button)

    def cards(self, selector):
        return self.page.locator(f"{selector} [data-card]").evaluate_all("(all) => all.map((e) => e.dataset.card)")

    def waiting_for(self):
        return self.page.evaluate(STEP)

    def wait(self):
        return self.page.wait_for_function(STEP).json_value()

    def move(self):
        """Claims or declares if it can, and otherwise plays its first legal card, taking all that is offered."""
        if (words := self.page.locator(".controls .gold")).count():
            return self.press(words.last)
        self.press(self.page.locator('.hand [aria-disabled="false"]').first)
        while (offered := self.page.locator(".spread .open:not(.picked)")).count():
            self.press(offered.first)
        return self.press("play")

    def step(self):
        """Does the next thing that the table asks for, and says what that was."""
        if (wanted := self.wait()) == "turn":
            self.move()
        elif wanted == "dialog":
            dialog = self.page.query_selector("dialog")
            self.press(self.page.locator('[data-key="continue"], [data-key="burn"]'))
            dialog.wait_for_element_state("hidden")
        return wanted

    def replies(self):
        for chunks in self._bodies.values():
            data = "".join(chunks).encode("latin-1")
            if data.startswith(b"{"):
                yield json.loads(data)
            while data[:1] in (b"\0", b"\2") and len(data) >= (end := 5 + int.from_bytes(data[1:5])):
                yield json.loads(data[5:end])
                data = data[end:]


def cards_in(value):
    return re.findall(r"\b[2-9TJQKA][CDHS]\b", json.dumps(value))
