"""When each update is sent. The times follow from the public events alone.

Agents think while the last event is on show, so a window in which one of them passes in less than
`TABLE_DELAY` takes no time that anyone could notice.
"""

import asyncio
import time

from touchline.play.game_loop.seated_player import Update
from touchline.play.rooms.room import Room

SLOWNESS = {"slow": 1.8, "normal": 1.0, "fast": 0.4, "instant": 0.0}
# In seconds at the normal pace, after the last event.
TABLE_DELAY, PERSON_DELAY, AGENT_DELAY = 0.2, 0.25, 0.95
BANNER_SECONDS, ENDING_SECONDS = 1.3, 4.0
MOTION_STRETCH = 1.4  # at its true speed a shot is hard to follow


class Pacer:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._last_event = 0.0

    async def wait(self, delay: float = TABLE_DELAY) -> None:
        due = self._last_event + delay * SLOWNESS[self._room.pace]
        await asyncio.sleep(max(due - time.monotonic(), 0))

    async def tell(self, updates: list[Update]) -> None:
        just_moved = False
        for update in updates:
            slowness = SLOWNESS[self._room.pace]
            if update.kind == "table":
                await self.wait()
            elif update.kind == "news":
                told = update.messages[None]
                brisk = just_moved or told["seat"] in self._room.people
                await self.wait(PERSON_DELAY if brisk else AGENT_DELAY)
                held = ENDING_SECONDS if told.get("reason") else BANNER_SECONDS
                held *= slowness * bool(told.get("banner"))
                self._last_event = time.monotonic() + held
            else:
                await self.wait(AGENT_DELAY)
                seconds = update.messages[None]["seconds"] * MOTION_STRETCH * slowness
                update = Update(
                    "motion", {v: {**m, "seconds": seconds} for v, m in update.messages.items()}
                )
                self._last_event, just_moved = time.monotonic() + seconds, True
            self._room.tell(update)
