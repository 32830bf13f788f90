"""Photograph the browser table and a tournament's report in Chromium: `make docs`."""

import io
import tempfile
import time
from pathlib import Path

from PIL import Image

from tests.app.play.browser.page import PHONES, Page, start_browser
from tests.app.play.client import all_games, served_in_a_thread
from touchline.arena import run_tournament

IMAGES = Path(__file__).with_name("img")
WIDTH, HEIGHT, GAP = 1200, 720, 12
SETTLE_SECONDS = 2  # cards glide to their places, and banners fade
# The seats, and the moves to make before the picture.
CARD_TABLES = {
    "card_battler": (("you", "pretrained"), 14),
    "champion": (("you", "heuristic", "heuristic", "search"), 8),
    "booked": (("you", "heuristic", "pretrained"), 26),
}
PHONE_TABLES = [("booked", 4, 18), ("card_battler", 4, 11), ("fito_football", 2, 1)]


def photograph(page: Page) -> Image.Image:
    time.sleep(SETTLE_SECONDS)
    return Image.open(io.BytesIO(page.driver.get_screenshot_as_png())).convert("RGB")


def four_tables(page: Page, url: str) -> Image.Image:
    page.resize(WIDTH, HEIGHT)
    pictures = []
    for game, (players, moves) in CARD_TABLES.items():
        page.open_room(url, game, *players)
        page.play(moves)
        pictures.append(photograph(page))
    page.open_room(url, "fito_football", "you", "heuristic")  # frozen, so a flick is always due
    page.click(".ready")
    page.one(".timer")
    (x, y), (die_x, die_y) = page.spot("[data-piece='3']"), page.spot(".die")
    page.drag((x, y - 1.5), (x - 0.8 * (die_x - x), y - 0.8 * (die_y - y)), release=False)
    pictures.append(photograph(page))
    sheet = Image.new("RGB", (2 * WIDTH + GAP, 2 * HEIGHT + GAP), "white")
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (index % 2 * (WIDTH + GAP), index // 2 * (HEIGHT + GAP)))
    return sheet


def phones(page: Page, url: str) -> Image.Image:
    width, height = PHONES[0]
    page.resize(width, height)
    sheet = Image.new("RGB", (3 * width + 2 * GAP, height), "white")
    for index, (game, seats, moves) in enumerate(PHONE_TABLES):
        page.open_room(url, game, "you", *["heuristic"] * (seats - 1))
        page.play(moves)
        page.click(".hint")
        page.one(".odds")
        sheet.paste(photograph(page), (index * (width + GAP), 0))
    return sheet


def report(page: Page, folder: Path) -> Image.Image:
    agents = ["random", "heuristic", "search", "pretrained"]
    run_tournament("card_battler", agents, folder, games=200, anchor="heuristic")
    page.resize(1000, 960)
    page.driver.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
    page.driver.get((folder / "report.html").as_uri())
    return photograph(page)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, served_in_a_thread(all_games()) as address:
        browser = start_browser(Path(scratch))
        try:
            four_tables(browser, address).save(IMAGES / "tables.webp", quality=85)
            phones(browser, address).save(IMAGES / "phone.webp", quality=85)
            report(browser, Path(scratch, "cup")).save(IMAGES / "report.png", optimize=True)
        finally:
            browser.driver.quit()
