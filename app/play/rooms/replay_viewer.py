"""A replay, opened to be stepped through."""

import bisect

from touchline.arena.replay import Replay, ReplayError
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.compiled.record import Event, read_news
from touchline.envs.core.config import seat_name
from touchline.envs.core.game import copy_of
from touchline.envs.core.seat_view import seat_view_of
from touchline.envs.core.validation import whole_number
from touchline.play.game_loop.seated_player import Records, Viewer, single_moves, table_of
from touchline.play.presenters import presenter_of
from touchline.play.presenters.base import Json
from touchline.play.presenters.news import news_between

MAX_STEPS = 20_000
_NEWS_SHOWN = 40


class ReplayViewer:
    """Step `n` is the game after `n` decisions."""

    def __init__(self, text: bytes) -> None:
        replay = Replay.from_json(text)
        if len(replay.actions) > MAX_STEPS:
            raise ReplayError(f"the page shows replays of up to {MAX_STEPS:,} decisions")
        replay.verify()
        self._presenter, self._names = presenter_of(replay.load_game()), replay.names
        self._presenter.warm_up()
        self._actions = replay.actions
        self._states: list[Records] = []
        self._events: list[tuple[int, Event]] = []
        for env in replay.steps():
            self._events += [(len(self._states), event) for event in self._events_up_to(env)]
            self._states.append(copy_of(env.records))

    def _events_up_to(self, env: GameEnv) -> list[Event]:
        if not self._states:
            return read_news(env.records[0])
        before, events = self._states[-1], []
        for action in self._actions[len(self._states) - 1 : len(self._states)]:  # none in a forfeit
            for records in single_moves(self._presenter, self._states[-1], action):
                events += news_between(before, records)
                before = records
        return events + news_between(before, env.records)

    def description(self) -> Json:
        presenter, steps = self._presenter, len(self._states) - 1
        names = self._names or map(seat_name, range(presenter.game.seats))
        seats = [{"name": name, "colour": presenter.colour(n)} for n, name in enumerate(names)]
        return {
            "title": presenter.title,
            "rules": presenter.rules(),
            "seats": seats,
            "steps": steps,
        }

    def _decision(self, step: int) -> str:
        if step == 0:
            return "The start"
        seat = seat_name(int(self._states[step - 1][0]["seat"]))
        if step > len(self._actions):
            return f"{seat} forfeits"
        action, names = self._actions[step - 1], self._presenter.game.action_names
        return f"{seat}: {names[action] if isinstance(action, int) else 'a move'}"

    def step(self, step: int, viewer: Viewer) -> Json:
        """The table as a seat saw it, or with every hand open."""
        presenter, game = self._presenter, self._presenter.game
        step = whole_number("step", step, 0, len(self._states) - 1)
        if viewer is not None:
            whole_number("seat", viewer, 0, game.seats - 1)
        before, records = self._states[max(step - 1, 0)], self._states[step]
        last = bisect.bisect_right(self._events, step, key=lambda pair: pair[0])
        news = [
            {**told, "seat": event.seat, "fresh": at == step}
            for at, event in self._events[max(last - _NEWS_SHOWN, 0) : last]
            if (told := presenter.news(event)) is not None
        ]
        return {
            "step": step,
            "decision": self._decision(step),
            "news": news,
            "motion": presenter.motion(before, records, seat_view_of(game, before, viewer)),
            "table": table_of(presenter, records, viewer, open_hands=viewer is None),
        }
