"""Plays at the web table by clicks or taps."""

import json
import time
from pathlib import Path

from playwright.sync_api import expect

from tests.support.processes import eventually

SCREENS = {
    "small": {"width": 320, "height": 568},
    "phone": {"width": 360, "height": 640},
    "landscape": {"width": 568, "height": 320},
    "desktop": {"width": 1280, "height": 800},
}
DOUBLE_TAP_SECONDS = 0.36
DOUBLE_TAP_PX = 16
LAST_RESORTS = ("move-refuse", "move-throw-in")
expect.set_options(timeout=30_000)


def bookmark(table, seat=0):
    """As the first release kept it."""
    return {"matchId": table.id, "token": table.tokens[seat], "seated": seat != "spectator"}


class Player:
    def __init__(self, page, touch):
        self.page, self.touch, self.problems, self._bodies = page, touch, [], {}
        self._last_tap = (0, 0, 0)
        page.set_default_timeout(30_000)
        page.on("console", lambda message: self.problems.append(message.text))
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("request", self._check_host)
        page.add_init_script(path=Path(__file__).with_name("probes.js"))

    def _check_host(self, request):
        if not request.url.startswith("http://127.0.0.1:"):
            self.problems.append(f"asked for {request.url}")

    def __getitem__(self, key):
        return self.page.locator(f'[data-key="{key}"]').last

    @property
    def caption(self):
        return self.page.locator(".caption")

    @property
    def news(self):
        return self.page.locator("#news")

    @property
    def notice(self):
        return self.page.locator("#notice")

    @property
    def panel(self):
        return self.page.locator(".panel")

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    @property
    def match_id(self):
        self.page.wait_for_url(lambda url: "#match=" in url)
        return self.page.url.partition("#match=")[2]

    def kept(self, name):
        return self.page.evaluate("(name) => JSON.parse(localStorage.getItem(name))", name)

    def sit(self, bookmark):
        """Opens the match afresh, in the bookmark's seat."""
        self.page.locator("#screen > *").wait_for()
        self.page.evaluate("(bookmark) => probe.sit(bookmark)", bookmark)

    def forgive(self, words="Failed to load resource"):
        """A browser logs every refused call."""
        self.problems[:] = [problem for problem in self.problems if words not in problem]

    def press(self, *targets):
        """Taps at the centre, and never so soon in the same place that it makes a double tap."""
        for target in targets:
            target = self[target] if isinstance(target, str) else target
            box, (x, y, when) = eventually(target.bounding_box, "the control"), self._last_tap
            centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
            if max(abs(centre[0] - x), abs(centre[1] - y)) <= DOUBLE_TAP_PX:
                time.sleep(max(0, when + DOUBLE_TAP_SECONDS - time.monotonic()))
            target.tap() if self.touch else target.click()
            self._last_tap = (*centre, time.monotonic())

    def start(self, game, button="play", **form):
        self.press(game)
        if self["more"].get_attribute("aria-expanded") == "false":
            self.press("more")
        for key, value in form.items():
            (self[key].fill if key in ("name", "target") else self[key].select_option)(value)
        self.press(button)

    def cards(self, selector):
        return self.page.locator(f"{selector} [data-card]").evaluate_all("(all) => all.map((e) => e.dataset.card)")

    def waiting_for(self):
        return self.page.evaluate("probe.waitingFor()")

    def wait(self):
        return self.page.wait_for_function("() => probe.waitingFor()").json_value()

    def move(self):
        """Claims, declares or passes if it can, or else plays its first legal card, taking all that is offered."""
        options, cards = self.page.locator(".options button"), self.page.locator(".hand button:not(.dim)")
        if options.count() and not (cards.count() and options.first.get_attribute("data-key") in LAST_RESORTS):
            return self.press(options.first, "play")
        self.press(cards.first)
        while (offered := self.page.locator(".spread .open")).count():
            self.press(offered.first)
        return self.press("play")

    def dismiss(self):
        """In one step, since a score sheet on a clock may close by itself."""
        self.page.evaluate("document.querySelector('[open] [data-key=continue], [open] [data-key=yes]')?.click()")

    def step(self):
        """Does the next thing that the table asks for, and says what that was."""
        if (wanted := self.wait()) == "turn":
            self.move()
        elif wanted == "dialog":
            self.dismiss()
        return wanted

    def take_hint(self):
        self.press("hint")
        expect(self.caption).to_contain_text("Hint:")
        self.press("play")

    def enlarge_text(self):
        self.page.evaluate("document.documentElement.style.fontSize = '150%'; probe.mayScroll = true")

    def set_hidden(self, hidden):
        """A headless browser shows every page, so this stands in for a phone that is put away and taken out."""
        self.page.evaluate("(hidden) => probe.setHidden(hidden)", hidden)

    def resign(self):
        self.press("menu", "resign", "yes")
        self.page.locator("[data-turn]").wait_for(state="detached")

    def look(self, *keys):
        """These controls can be tapped, and no text is cut off. Returns where all the buttons are."""
        problems, places = self.page.evaluate("(keys) => [probe.problems(keys), probe.places()]", keys)
        assert not problems, f"at {self.page.viewport_size}: {problems}"
        return places

    def check_layout(self, *keys):
        """Looks on every screen. It ends on the one before that which it began on, so that each gets its turn."""
        sizes = list(SCREENS.values())
        first = sizes.index(self.page.viewport_size)
        places = self.look(*keys)
        for size in sizes[first + 1 :] + sizes[:first]:
            self.page.set_viewport_size(size)
            places = self.look(*keys)
        return places

    def overhear(self):
        """From the next load on, keeps what the page is sent."""
        self.page.expose_function("heard", lambda key, text: self._bodies.setdefault(key, []).append(text))
        self.page.add_init_script("probe.overhear((...reply) => heard(...reply))")
        self.page.reload()

    def replies(self):
        for chunks in self._bodies.values():
            data = "".join(chunks).encode("latin-1")
            if data.startswith(b"{"):
                yield json.loads(data)
            while data[:1] in (b"\0", b"\2") and len(data) >= (end := 5 + int.from_bytes(data[1:5])):
                yield json.loads(data[5:end])
                data = data[end:]


def play_together(*players):
    while (wanted := [player.waiting_for() for player in players]) != ["over"] * len(players):
        for player, step in zip(players, wanted, strict=True):
            if step in ("turn", "dialog"):
                player.step()
