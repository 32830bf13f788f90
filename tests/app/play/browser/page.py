"""A real browser, found on PATH, and a person's actions on the page."""

import math
import os
import shutil
import time
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from touchline.envs.catalog import find_game

PATIENCE = 240  # a cold cache has to compile, perhaps on a busy machine
IN_FIREFOX = os.environ.get("TOUCHLINE_BROWSER") == "firefox"
LAPTOP, PHONES = (1280, 720), [(390, 720), (360, 600), (740, 340)]
DOUBLE_CLICK_SECONDS, DOUBLE_CLICK_PIXELS = 0.55, 60  # somewhat over the page's own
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
LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text()
# As _PLAY, with a hint at every question. It stops at the first fault of the layout, and names it.
_PLAY_WITH_HINTS = """
const [limit, done] = arguments;
const one = (selector) => document.querySelector(selector);
const until = async (ready) => { while (!ready()) await new Promise((go) => setTimeout(go, 2)); };
(async () => {
  for (let moves = 0; moves < limit; moves++) {
    await until(() => one("[data-ask], [data-status=over], [data-status=failed]"));
    if (!one("[data-ask]")) break;
    one(".hint").click();
    await until(() => /[^…]$/.test(one(".hint-line").textContent));
    let faults = layoutFaults();
    if (!faults.length) one(".hinted").click();
    if (one(".menu")) faults = layoutFaults();
    if (faults.length) return done(faults);
    one(".menu .hinted")?.click();
  }
  done(layoutFaults());
})().catch((error) => done([String(error)]));
"""
_CENTRE = """
const { x, y, width, height } = arguments[0].getBoundingClientRect();
return [x + width / 2, y + height / 2];
"""
_ON_SCREEN = """
const world = document.querySelector(".pitch > g");
const point = new DOMPoint(arguments[0], -arguments[1]).matrixTransform(world.getScreenCTM());
return [point.x, point.y];
"""


def _found(*names):
    """The first program of each group of names. Under CI, only Firefox may be missing."""
    paths = [next(filter(None, map(shutil.which, group.split())), None) for group in names]
    if None in paths:
        absent = pytest.fail if "CI" in os.environ and not IN_FIREFOX else pytest.skip
        absent(f"the browser tests need {' and '.join(one.split()[0] for one in names)} on PATH")
    # With both paths given Selenium looks for no download; these make sure of it.
    os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")
    return paths


def _chromium(downloads, host):
    options = webdriver.ChromeOptions()
    options.binary_location, driver = _found("chromium chromium-browser", "chromedriver")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    only_host = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {host}"
    for flag in (*FLAGS, only_host, *["--no-sandbox"] * is_root):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def _firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, driver = _found("firefox firefox-esr", "geckodriver")
    options.add_argument("--headless")
    options.enable_bidi = True
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    options.set_preference("network.dns.disabled", True)  # it may reach nothing by name
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def start_browser(downloads, host="127.0.0.1"):
    started = _firefox(downloads) if IN_FIREFOX else _chromium(downloads, host)
    started.set_script_timeout(PATIENCE)
    started.command_executor.client_config.timeout = PATIENCE + 10
    return Page(started, downloads)


class Page:
    def __init__(self, driver, downloads):
        self.driver, self.downloads, self._thrown = driver, downloads, []
        self._last_click = 0.0, (0, 0)
        if IN_FIREFOX:
            driver.script.add_javascript_error_handler(self._thrown.append)
        self.resize(*LAPTOP)

    def resize(self, width, height):
        size = {"width": width, "height": height}
        if IN_FIREFOX:
            window = self.driver.current_window_handle
            self.driver.browsing_context.set_viewport(context=window, viewport=size)
        else:
            metrics = {**size, "deviceScaleFactor": 1, "mobile": False}
            self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def until(self, condition):
        stale = [StaleElementReferenceException]
        return WebDriverWait(self.driver, PATIENCE, 0.05, stale).until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def shows(self, selector, within=None):
        found = (within or self.driver).find_elements(By.CSS_SELECTOR, selector)
        return any(one.is_displayed() for one in found)

    def click(self, selector):
        """Slowly enough to be no double click, which the page would ignore."""

        def press():
            control, (when, where) = self.one(selector), self._last_click
            centre = self.driver.execute_script(_CENTRE, control)
            if math.dist(centre, where) < DOUBLE_CLICK_PIXELS:
                time.sleep(max(when + DOUBLE_CLICK_SECONDS - time.monotonic(), 0))
            control.click()
            return time.monotonic(), centre

        self._last_click = self.until(press)

    def choose(self, name, value):
        """Fills a field of a form, once the form has caught up with the last one."""
        self.until(lambda: not self.all("[aria-busy=true]"))
        control = self.one(f"[name={name}]")
        if control.tag_name == "select":
            Select(control).select_by_value(str(value))
        else:
            control.send_keys(Keys.CONTROL, "a")
            control.send_keys(str(value), Keys.TAB)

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

    def play_card(self, selector):
        """By its menu's first entry."""
        self.click(f"{selector}.legal")
        self.click(".menu button")

    def advise_by(self, agent):
        """The menu is in a drawer on a phone."""
        script = "const [m, v] = arguments; m.value = v; m.dispatchEvent(new Event('change'))"
        self.driver.execute_script(script, self.one("[name=adviser]"), agent)

    def play(self, limit=-1):
        """Returns the number of moves made."""
        return self.driver.execute_async_script(_PLAY, limit)

    def follow_hints(self, limit):
        """Returns the first faults of the layout on the way."""
        return self.driver.execute_async_script(LAYOUT_FAULTS + _PLAY_WITH_HINTS, limit)

    def layout_faults(self):
        return self.driver.execute_script(f"{LAYOUT_FAULTS} return layoutFaults();")

    def text(self, selector):
        return self.until(lambda: [self.one(selector).text])[0]

    def press(self, *keys):
        ActionChains(self.driver, 0).send_keys(*keys).perform()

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
        if IN_FIREFOX:
            return [str(self._thrown.pop()) for _ in self._thrown.copy()]
        return [entry["message"] for entry in self.driver.get_log("browser")]
