"""Real Chromium, found on PATH, and a person's actions on the page."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from touchline.envs.catalog import find_game

PATIENCE = 240  # a cold cache has to compile, perhaps on a busy machine
FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)

# Answers each question with a random lit card or button, until the game ends or `limit` is reached.
_PLAY = """
const [limit, done] = arguments;
const screen = document.querySelector(".screen");
let moves = 0, luck = 1;
const pick = (selector) => {
  const all = screen.querySelectorAll(selector);
  luck = (luck * 48271) % 2147483647;
  return all[luck % all.length];
};
const watcher = new MutationObserver(act);
function act() {
  const asked = screen.querySelector(".bar").dataset.ask;
  if (["over", "failed"].includes(screen.dataset.status) || (asked && moves === limit)) {
    watcher.disconnect();
    done(moves);
  } else if (asked) {
    moves += 1;
    pick(".legal, .move").click();
    pick(".menu button")?.click();
  }
}
watcher.observe(screen, { subtree: true, attributeFilter: ["data-ask", "data-status"] });
act();
"""
_ON_SCREEN = """
const world = document.querySelector(".pitch > g");
const point = new DOMPoint(arguments[0], -arguments[1]).matrixTransform(world.getScreenCTM());
return [point.x, point.y];
"""


def start_chromium(downloads):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if browser is None or driver is None:
        absent = pytest.fail if "CI" in os.environ else pytest.skip
        absent("the browser tests need chromium and chromedriver on PATH")
    # With both paths given Selenium looks for no download; these make sure of it.
    os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in (*FLAGS, *["--no-sandbox"] * is_root):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    started = webdriver.Chrome(options, webdriver.ChromeService(driver))
    started.set_script_timeout(PATIENCE)
    started.command_executor.client_config.timeout = PATIENCE + 10
    return Page(started, downloads)


class Page:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self.resize(1280, 720)

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def until(self, condition):
        stale = [StaleElementReferenceException]
        return WebDriverWait(self.driver, PATIENCE, 0.05, stale).until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def click(self, selector):
        self.until(lambda: self.one(selector).click() or True)

    def choose(self, name, value):
        """Fills a field of a form, once the form has caught up with the last one."""
        self.until(lambda: not self.all("[aria-busy=true]"))
        control = self.one(f"[name={name}]")
        if control.tag_name == "select":
            Select(control).select_by_value(str(value))
        else:
            control.send_keys("\ue009a\ue000", str(value), "\t")  # Ctrl-A first

    def open_room(self, url, game, *players, **fields):
        self.driver.get(url)
        self.click(f"[data-game={find_game(game).versioned_name()}]")
        seats = {f"seat-{seat}": player for seat, player in enumerate(players)}
        size = {"seats": len(players)} if len(players) != 2 else {}
        for name, value in {"pace": "instant", **fields, **size, **seats}.items():
            self.choose(name, value)
        self.click(".start")
        self.one(".screen")
        return self.driver.current_url.rpartition("/")[2]

    def play(self, limit=-1):
        """Returns the number of moves made."""
        return self.driver.execute_async_script(_PLAY, limit)

    def drag(self, start, end, release=True):
        """From one place on the pitch to another, in cm."""
        actions = ActionBuilder(self.driver, duration=0)
        start, end = (self.driver.execute_script(_ON_SCREEN, *map(float, p)) for p in (start, end))
        actions.pointer_action.move_to_location(*map(round, start)).pointer_down()
        actions.pointer_action.move_to_location(*map(round, end))
        if release:
            actions.pointer_action.pointer_up()
        actions.perform()

    def release(self):
        actions = ActionBuilder(self.driver)
        actions.pointer_action.pointer_up()
        actions.perform()

    def spot(self, selector):
        """Where a piece stands, in cm."""
        x, y = self.one(selector).get_attribute("transform")[10:].partition(")")[0].split()
        return float(x), -float(y)

    def errors(self):
        """Uncaught exceptions, failed requests and breaches of the content security policy."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
