"""All the rooms and open replays of one server, within limits."""

import itertools
import secrets
import time
from collections import deque
from collections.abc import Iterator

from touchline.envs.core.seeding import MAX_SEED, checked_seed
from touchline.play.game_loop.loop import Dealer
from touchline.play.rooms.lobby import Menu
from touchline.play.rooms.replay_viewer import Review
from touchline.play.rooms.room import Refusal, Room, new_token

MAX_ROOMS = 32
MAX_REVIEWS = 8
IDLE_SECONDS = 30 * 60
MAX_WRONG_CODES_A_MINUTE = 20
CODE_LENGTH = 6
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that look alike


def _seeds(first: int | None) -> Iterator[int]:
    if first is None:
        return (checked_seed(None) for _ in itertools.count())
    return (seed & MAX_SEED for seed in itertools.count(checked_seed(first)))


class House:
    """With a `seed`, the server's games are dealt from it and from the numbers after it."""

    def __init__(self, menu: Menu, seed: int | None = None) -> None:
        self.menu, self._seeds = menu, _seeds(seed)
        self.dealers: dict[str, Dealer] = {}
        self._last_used: dict[str, float] = {}
        self._reviews: dict[str, Review] = {}
        self._wrong_codes: deque[tuple[float, str]] = deque(maxlen=100 * MAX_WRONG_CODES_A_MINUTE)

    def open(self, room: Room) -> str:
        """Start the room's game; returns its code."""
        if len(self.dealers) >= MAX_ROOMS:
            self._make_way()
        code = None
        while code is None or code in self.dealers:
            code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(CODE_LENGTH))
        self.dealers[code] = Dealer(room, self.menu, self._seeds)
        self.touch(code)
        return code

    def _make_way(self) -> None:
        """Close the stalest room that nobody is in and nobody has a game to return to."""
        for code in sorted(self.dealers, key=self._last_used.__getitem__):
            room = self.dealers[code].room
            if not room.connections and (room.status in ("over", "failed") or not room.people):
                self.close(code)
                return
        raise Refusal(503, f"all {MAX_ROOMS} tables are in use; close one, or try again later")

    def find(self, code: str, asker: str) -> Dealer:
        """`asker` is an address. One that keeps guessing is refused even the right code."""
        now = time.monotonic()
        misses = sum(who == asker and now - when < 60 for when, who in self._wrong_codes)
        if misses >= MAX_WRONG_CODES_A_MINUTE:
            raise Refusal(429, "too many wrong codes; wait a minute")
        if code not in self.dealers:
            self._wrong_codes.append((now, asker))
            raise Refusal(404, "no table has this code; it may have been closed")
        return self.dealers[code]

    def touch(self, code: str) -> None:
        if code in self.dealers:
            self._last_used[code] = time.monotonic()

    def close(self, code: str) -> None:
        if code in self.dealers:
            self.dealers.pop(code).close()
            del self._last_used[code]

    def close_idle_rooms(self) -> None:
        for code, dealer in list(self.dealers.items()):
            if (
                not dealer.room.connections
                and time.monotonic() - self._last_used[code] > IDLE_SECONDS
            ):
                self.close(code)

    def keep(self, review: Review) -> str:
        """Returns the key to it. Only the latest few are kept."""
        key = new_token()
        self._reviews[key] = review
        if len(self._reviews) > MAX_REVIEWS:
            del self._reviews[next(iter(self._reviews))]
        return key

    def review(self, key: str) -> Review:
        if key not in self._reviews:
            raise Refusal(404, "this replay is no longer open; load its file again")
        return self._reviews[key]
