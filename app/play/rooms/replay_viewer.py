"""A replay, opened to be stepped through."""

import functools

from touchline.arena.chances import Chances
from touchline.arena.replay import Replay, ReplayError
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.compiled.record import Event, read_news
from touchline.envs.core.config import seat_name
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import copy_of
from touchline.envs.core.seat_view import seat_view_of
from touchline.envs.core.support.validation import whole_number
from touchline.play.game_loop.seated_player import Viewer, as_shown, stops_after, table_of
from touchline.play.presenters import presenter_of
from touchline.play.presenters.base import Json
from touchline.play.presenters.news import news_between
from touchline.play.presenters.single_moves import Records
from touchline.play.rooms.review import review_of

MAX_STEPS = 20_000
_NEWS_SHOWN = 300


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
        self._events: list[Event] = []
        self._event_counts = [0]
        """How many events came before each step, and in all."""
        for env in replay.steps():
            self._events += self._events_up_to(env)
            self._event_counts.append(len(self._events))
            self._states.append(copy_of(env.records))
        self._reviews: dict[int, Json] = {}
        self._told = functools.cache(self._presenter.news)

    def _events_up_to(self, env: GameEnv) -> list[Event]:
        if not self._states:
            return read_news(env.records[0])
        before, events = self._states[-1], []
        for action in self._actions[len(self._states) - 1 : len(self._states)]:  # none in a forfeit
            for records in stops_after(self._presenter, self._states[-1], action):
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
            "drill": presenter.drill(),
            "seats": seats,
            "steps": steps,
            "reviewable": self._chances is not None,
        }

    @functools.cached_property
    def _chances(self) -> Chances | None:
        try:
            return Chances(self._presenter.game)
        except OptionError:  # the game has no network to play on with
            return None

    def review(self, seat: int) -> Json:
        """The seat's chance of winning over the game, and its costliest decisions."""
        game = self._presenter.game
        whole_number("seat", seat, 0, game.seats - 1)
        if self._chances is None:
            raise OptionError(f"{game.title} has no pretrained policy to work out chances with")
        if seat not in self._reviews:
            played = self._states, self._actions
            self._reviews[seat] = review_of(self._presenter, self._chances, *played, seat)
        return self._reviews[seat]

    def _label(self, step: int, action: int) -> str:
        game, records = self._presenter.game, self._states[step]
        return self._presenter.label(seat_view_of(game, records, int(records[0]["seat"])), action)

    def _first_event(self, step: int) -> str:
        """What all saw first of the decision after `step` others, if they saw anything."""
        first, last = self._event_counts[step + 1 : step + 3]
        return self._presenter.game.narrate(self._events[first]) if first < last else ""

    def _move(self, step: int) -> str:
        """A vector has no name, so it goes by the event that it made."""
        if isinstance(action := self._actions[step], int):
            return self._label(step, action)
        return self._first_event(step).rstrip(".")

    def _decision(self, step: int, viewer: Viewer) -> str:
        """A seat's view tells no more of another's decision than the table saw."""
        if step == 0:
            return "The start"
        seat = int(self._states[step - 1][0]["seat"])
        if step > len(self._actions):
            return f"{seat_name(seat)} forfeits"
        if viewer not in (None, seat) and not self._presenter.hides_nothing:
            return self._first_event(step - 1) or f"Nothing that {seat_name(viewer or 0)} saw"
        named = isinstance(self._actions[step - 1], int)
        return f"{seat_name(seat)}: " * named + self._move(step - 1)

    def step(self, step: int, viewer: Viewer) -> Json:
        """The table as a seat saw it, or with every hand open."""
        presenter, game = self._presenter, self._presenter.game
        step = whole_number("step", step, 0, len(self._states) - 1)
        if viewer is not None:
            whole_number("seat", viewer, 0, game.seats - 1)
        before, records = self._states[max(step - 1, 0)], self._states[step]
        shown = as_shown(presenter, before, records)
        fresh, last = self._event_counts[step : step + 2]
        earlier = max(last - _NEWS_SHOWN, 0)
        news = [
            {**told, "seat": event.seat, "fresh": number >= fresh}
            for number, event in enumerate(self._events[earlier:last], earlier)
            if (told := self._told(event)) is not None
        ]
        return {
            "step": step,
            "decision": self._decision(step, viewer),
            "earlier": earlier,
            "news": news,
            "motion": presenter.motion(before, records, seat_view_of(game, before, viewer)),
            "table": table_of(presenter, shown, viewer, open_hands=viewer is None),
        }
