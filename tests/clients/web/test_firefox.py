"""Playwright drives only its own build of Firefox, so the system's is driven by Selenium."""

import shutil
import time
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.clients.web.player import DOUBLE_TAP_SECONDS, SCREENS
from tests.support.tools import tool


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or tool("firefox")
    options.add_argument("-headless")
    options.enable_bidi = True
    with webdriver.Firefox(options, webdriver.FirefoxService(tool("geckodriver"))) as driver:
        yield driver


@pytest.mark.parametrize(("game", "target"), [pytest.param("tabinet", "4", marks=pytest.mark.long), ("binoklis", "60")])
def test_a_match_its_shuffle_and_its_replay(firefox, local_server, game, target):
    errors, waiting = [], WebDriverWait(firefox, 30, 0.02)
    firefox.script.add_javascript_error_handler(errors.append)

    def find(selector):
        return waiting.until(lambda _: firefox.find_elements(By.CSS_SELECTOR, selector))[0]

    def press(*keys):
        for key in keys:
            time.sleep(DOUBLE_TAP_SECONDS * (key in ("yes", "continue", "menu", "verify", "close", "replay")))
            find(f'[data-key="{key}"]').click()

    firefox.get(local_server.url)
    firefox.execute_script(Path(__file__).with_name("probes.js").read_text())
    firefox.execute_script("localStorage.pace = JSON.stringify('instant')")
    press(game)
    if find("[data-key=more]").get_attribute("aria-expanded") == "false":
        press("more")
    find("[data-key=target]").send_keys(Keys.CONTROL, "a", Keys.NULL, target)
    press("play")
    find("[data-turn]")
    keys = [each.get_attribute("data-key") for each in firefox.find_elements(By.CSS_SELECTOR, ".table button")]
    for size in SCREENS.values():
        firefox.browsing_context.set_viewport(context=firefox.current_window_handle, viewport=size)
        assert firefox.execute_script("return probe.problems(arguments[0])", keys) == []

    while (wanted := waiting.until(lambda _: firefox.execute_script("return probe.waitingFor()"))) != "over":
        if wanted == "dialog":
            press(find("dialog button").get_attribute("data-key"))
        else:
            press("hint")
            waiting.until(lambda _: "Hint:" in find(".caption").text)
            press("play")
    press("menu", "verify")
    waiting.until(lambda _: "checks out" in firefox.execute_script("return document.body.innerText"))
    press("close", "replay", "on")
    assert "Move 1 of" in find(".caption").text and errors == []
