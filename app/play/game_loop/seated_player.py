"""One game, and what each viewer is shown of it, in an order that gives no card away.

An env stops only where a seat has a choice, so its stops depend on the hidden cards. Here a step is
taken apart into single moves. Viewers get every public event, and see the table only at the stops
that play passes through whatever the hands hold, and at their own decisions.
"""

import copy
from dataclasses import dataclass
from typing import Any, Literal

from touchline.envs.core.aec import GameEnv
from touchline.envs.core.compiled.record import Event, Status, read_news
from touchline.envs.core.config import seat_name
from touchline.envs.core.errors import ActionError
from touchline.envs.core.game import AnyGame, SeatView
from touchline.envs.core.seat_view import seat_view_of
from touchline.play.presenters.base import Json, Presenter
from touchline.play.presenters.news import news_between
from touchline.play.presenters.single_moves import Records, after_one, forced_stops, legal_in
from touchline.play.requests import Move

Viewer = int | None
"""A seat, or `None` for all spectators."""


@dataclass(frozen=True)
class Update:
    """One thing that happens, as each of the viewers who see it is told."""

    kind: Literal["news", "motion", "table"]
    messages: dict[Viewer, Json]


def has_passed(game: AnyGame, records: Records) -> bool | None:
    """For a drill that is one seat's task, once it is over."""
    if game.drill is None or game.drill.seat is None or records[0]["status"] == Status.LIVE:
        return None
    return bool(records[0]["winners"] >> game.drill.seat & 1)


def table_of(presenter: Presenter, records: Records, viewer: Viewer, open_hands: bool) -> Json:
    game = presenter.game
    seat_view = seat_view_of(game, records, viewer)
    if open_hands and not presenter.hides_nothing:
        seats = [seat_view_of(game, records, seat) for seat in range(game.seats)]
        table = presenter.open_table(seat_view, seats)
    else:
        table = presenter.table(seat_view)
    ending = int(records[0]["ending"])
    by_the_rules = records[0]["status"] == Status.FINISHED and ending >= 0
    told = {
        "result": seat_view.result,
        "reason": presenter.reason(seat_view, ending) if by_the_rules else "",
    }
    if by_the_rules and game.drill is not None and game.drill.seat is not None:
        verb = "passes" if has_passed(game, records) else "fails"
        told["result"] = f"{seat_name(game.drill.seat)} {verb} the drill."
    return {**table, "viewer": viewer, "open": open_hands, **told}


def as_shown(presenter: Presenter, before: Records, after: Records) -> Records:
    return after if after[0]["status"] == Status.LIVE else presenter.last_look(before, after)


def stops_after(presenter: Presenter, before: Records, action: Any) -> list[Records]:
    return [] if presenter.hides_nothing else [*forced_stops(presenter.game, before, action)]


class SeatedPlayers:
    """`env` is freshly reset. With no `people` at the table, spectators see every hand."""

    def __init__(self, presenter: Presenter, env: GameEnv, people: list[int]) -> None:
        self.presenter, self.env, self.people = presenter, env, people
        self.viewers: list[Viewer] = [*people, None]
        self.actions: list[Any] = []
        self.forfeit_reason: str | None = None
        self._shown: dict[Viewer, Json] = {}
        self._earlier: list[GameEnv] = []
        """The game before the decisions since the last public event."""
        self._begun: list[tuple[int, Records]] = []
        """A person's action that is not yet played, and its forced parts as they are shown."""

    @property
    def records(self) -> Records:
        return self._begun[-1][1] if self._begun else self.env.records

    @property
    def seat(self) -> int:
        """Who decides: a secret from all the others."""
        return int(self.env.records[0]["seat"])

    def seat_view(self) -> SeatView:
        return seat_view_of(self.env.game, self.records, self.seat)

    def opening(self) -> list[Update]:
        records = self.env.records
        news = [update for event in read_news(records[0]) for update in self._news(event)]
        return [self._tables(records, self.viewers), *news]

    def question(self) -> Json:
        """What the seat to act is asked."""
        seat_view = self.seat_view()
        asked = self.presenter.ask(seat_view, legal_in(self.records))
        bounds = self.presenter.bounds(self.records)
        return {**asked, "bounds": bounds, "take_back": self._may_take_back(seat_view)}

    def actions_for(self, move: Move) -> list[Any]:
        """A person's move as actions. It must be legal whatever `on_illegal` says."""
        actions = self.presenter.actions(self.seat_view(), move)
        if isinstance(actions[0], int) and actions[0] not in legal_in(self.records):
            raise ActionError(f"{self.env.action_name(actions[0])} is not legal now")
        if objection := self.presenter.objection(self.records, move):
            raise ActionError(objection["text"])
        return actions

    def choose(self, action: Any) -> list[Update]:
        """A person's action. The rest of a begun move is asked for, even where it has no choice."""
        first = self._begun[0][0] if self._begun else action
        if isinstance(action, int):
            records = after_one(self.env.game, self.records, action)
            forced = len(legal_in(records)) == 1 and records[0]["seat"] == self.seat
            if forced and self.presenter.may_take_back(
                seat_view_of(self.env.game, records, self.seat)
            ):
                self._begun.append((first, records))
                return [self._tables(records, [self.seat])]
        self._begun.clear()
        return self.play(first)

    def forfeit(self, reason: str) -> list[Update]:
        """End the game as lost by the seat to act."""
        self.env.forfeit()
        self.forfeit_reason = reason
        return [self._tables(self.env.records, self.viewers)]

    def play(self, action: Any) -> list[Update]:
        before, earlier = self.env.records, copy.copy(self.env)
        self.env.step(action)
        self.actions.append(action)
        self._earlier.append(earlier)
        after = self.env.records
        updates = self._motion(before, after)
        for records in [*stops_after(self.presenter, before, action), after]:
            for event in news_between(before, records):
                self._earlier.clear()
                if (ended := self.presenter.round_end(before, action, records, event)) is not None:
                    updates.append(self._tables(ended, self.viewers))
                updates += self._news(event)
            viewers = self._who_sees(records, asked=records is after)
            updates.append(self._tables(as_shown(self.presenter, before, records), viewers))
            before, action = records, next(iter(legal_in(records)), None)
        return [update for update in updates if update.messages]

    def take_back(self) -> list[Update]:
        if not self._may_take_back(self.seat_view()):
            raise ActionError("there is nothing to take back")
        if self._begun:
            self._begun.pop()
        else:
            self.env = self._earlier.pop()
            self.actions.pop()
        return [self._tables(self.records, [self.seat])]

    def _may_take_back(self, seat_view: SeatView) -> bool:
        own = bool(self._earlier) and self._earlier[-1].agent_selection == self.env.agent_selection
        return bool(own or self._begun) and self.presenter.may_take_back(seat_view)

    def _who_sees(self, records: Records, asked: bool) -> list[Viewer]:
        seat, presenter = int(records[0]["seat"]), self.presenter
        if records[0]["status"] != Status.LIVE or not self.people or presenter.hides_nothing:
            return self.viewers
        if presenter.is_public_stop(seat_view_of(presenter.game, records, seat)):
            return self.viewers
        return [seat] if asked and seat in self.people else []

    def _tables(self, records: Records, viewers: list[Viewer]) -> Update:
        """A table is never sent twice, or the repeats would count the unseen decisions."""
        told = {}
        for viewer in viewers:
            table = table_of(self.presenter, records, viewer, open_hands=not self.people)
            if table != self._shown.get(viewer):
                told[viewer] = self._shown[viewer] = table
        return Update("table", told)

    def _news(self, event: Event) -> list[Update]:
        if (told := self.presenter.news(event)) is None:
            return []
        return [Update("news", {viewer: {**told, "seat": event.seat} for viewer in self.viewers})]

    def _motion(self, before: Records, after: Records) -> list[Update]:
        if not self.presenter.hides_nothing:
            return []
        game, motion = self.env.game, self.presenter.motion
        moving = {v: motion(before, after, seat_view_of(game, before, v)) for v in self.viewers}
        return [Update("motion", {viewer: paths for viewer, paths in moving.items() if paths})]
