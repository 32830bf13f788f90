"""All the rooms and open replays of one server, within limits."""

import itertools
import secrets
import time
from collections import deque
from collections.abc import Iterator

from touchline.envs.core.seeding import MAX_SEED, checked_seed
from touchline.play.game_loop.loop import GameLoop
from touchline.play.rooms.lobby import Lobby
from touchline.play.rooms.replay_viewer import ReplayViewer
from touchline.play.rooms.room import Refusal, Room
from touchline.play.rooms.seats import new_token

MAX_ROOMS = 32
MAX_REPLAYS = 8
IDLE_SECONDS = 30 * 60
MAX_WRONG_CODES_A_MINUTE = 20
CODE_LENGTH = 6
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that look alike


def _seeds(first: int | None) -> Iterator[int]:
    if first is None:
        return (checked_seed(None) for _ in itertools.count())
    return (seed & MAX_SEED for seed in itertools.count(checked_seed(first)))


class Rooms:
    """With a `seed`, the server's games are dealt from it and from the numbers after it."""

    def __init__(self, lobby: Lobby, seed: int | None = None) -> None:
        self.lobby, self._seeds = lobby, _seeds(seed)
        self.loops: dict[str, GameLoop] = {}
        self._replays: dict[str, ReplayViewer] = {}
        self._wrong_codes: deque[tuple[float, str]] = deque(maxlen=100 * MAX_WRONG_CODES_A_MINUTE)

    def open(self, room: Room) -> str:
        """Start the room's game; returns its code."""
        if len(self.loops) >= MAX_ROOMS:
            self._close_one_unused()
        code = None
        while code is None or code in self.loops:
            code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(CODE_LENGTH))
        self.loops[code] = GameLoop(room, self.lobby, self._seeds)
        return code

    def _close_one_unused(self) -> None:
        """Close the stalest room that nobody is in and nobody has a game to return to."""
        for code in sorted(self.loops, key=lambda code: self.loops[code].room.last_used):
            room = self.loops[code].room
            if not room.connections and (room.status in ("over", "failed") or not room.people):
                self.close(code)
                return
        raise Refusal(503, f"all {MAX_ROOMS} rooms are in use; close one, or try again later")

    def find(self, code: str, address: str) -> GameLoop:
        """An address that keeps guessing is refused even the right code."""
        now = time.monotonic()
        misses = sum(who == address and now - when < 60 for when, who in self._wrong_codes)
        if misses >= MAX_WRONG_CODES_A_MINUTE:
            raise Refusal(429, "too many wrong codes; wait a minute")
        if (code := code.upper()) not in self.loops:
            self._wrong_codes.append((now, address))
            raise Refusal(404, "no room has this code; it may have been closed")
        return self.loops[code]

    def close(self, code: str) -> None:
        if loop := self.loops.pop(code.upper(), None):
            loop.close()

    def close_idle_rooms(self) -> None:
        for code, loop in list(self.loops.items()):
            if not loop.room.connections and time.monotonic() - loop.room.last_used > IDLE_SECONDS:
                self.close(code)

    def keep(self, replay: ReplayViewer) -> str:
        """Returns the key to it. Only the latest few are kept."""
        key = new_token()
        self._replays[key] = replay
        if len(self._replays) > MAX_REPLAYS:
            del self._replays[next(iter(self._replays))]
        return key

    def replay_viewer(self, key: str) -> ReplayViewer:
        if key not in self._replays:
            raise Refusal(404, "this replay is no longer open; load its file again")
        return self._replays[key]
