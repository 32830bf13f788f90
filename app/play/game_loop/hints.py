"""An agent's advice to a person; from `expert`, with the chances of winning."""

import itertools
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.views import Agent
from touchline.arena.chances import Chances, is_clear, margin
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.seat_view import seat_view_of, view_of
from touchline.play.presenters.base import Json, Presenter
from touchline.play.presenters.single_moves import Action, Part, Records
from touchline.play.presenters.whole_moves import asking, chosen_in, following, whole_move

MOVES, DEALS, LEAST_LEAD = 3, 250, 0.01
_NO_ADVICE = "nothing, as its move would undo an earlier hint."


class Adviser(NamedTuple):
    name: str
    agent: Agent
    chances: Chances | None


def best_of(scores: NDArray[np.float64]) -> int:
    """The row to advise. The first comes from a search, so a lead by luck does not displace it."""
    leaders = [row for row, own in enumerate(scores) if is_clear(own - scores[0], LEAST_LEAD)]
    return max(leaders, key=lambda row: scores[row].mean(), default=0)


class Coach:
    """Gives one seat its hints in one game, and keeps each consistent with those before it."""

    def __init__(self, presenter: Presenter, seat: int) -> None:
        self._presenter, self._seat = presenter, seat
        self._plans: dict[tuple[str, bytes], list[Action]] = {}
        """The rest of an advised move, by its adviser and the view partway through it."""
        self._advised_changes: set[tuple[Hashable, Hashable]] = set()

    def hint(self, env: GameEnv, adviser: Adviser, seed: int) -> Json:
        moves = self._candidates(env.determinize(env.agent_selection, seed), adviser, seed)
        moves_kept = [*itertools.islice(itertools.filterfalse(self._undoes, moves), MOVES)]
        if not moves_kept:
            return {"text": _NO_ADVICE}
        best, odds = 0, {}
        if adviser.chances is not None:
            scores = adviser.chances.scores(env.records, [*map(chosen_in, moves_kept)], DEALS, seed)
            odds = self._odds(moves_kept, scores, best := best_of(scores))
        self._remember(adviser.name, moves_kept[best])
        return self._presenter.explain(moves_kept[best]) | odds

    def _candidates(self, world: GameEnv, adviser: Adviser, seed: int) -> Iterator[list[Part]]:
        """The adviser's own move, and then those that begin as the network likes best."""
        presenter, root, chances = self._presenter, world.records, adviser.chances
        plan = self._plans.get(self._key(adviser.name, root))
        decide = following(plan) if plan else asking(adviser.agent, world, seed)
        yield (own := whole_move(presenter, root, decide))
        if chances is not None:
            root, named = chances.worlds(root), {presenter.explain(own)["text"]}
            for first in chances.liking(root):
                other = whole_move(presenter, root, following([first], chances.favourite))
                text = presenter.explain(other)["text"]
                if first != own[0].action and text not in named:
                    named.add(text)
                    yield other

    def _odds(self, moves: list[list[Part]], scores: NDArray[np.float64], best: int) -> Json:
        """A move that cannot be told from the advice has no chance of its own to show."""
        others = [
            self._presenter.explain(moves[row]) | {"chance": scores[row].mean() if worse else None}
            for row in np.argsort(-scores.mean(axis=1), kind="stable")
            for worse in [is_clear(scores[best] - scores[row], LEAST_LEAD)]
            if row != best
        ]
        doubt = max(margin(scores[best]), 3 / DEALS)  # the rule of three, where all deals end alike
        return {"chance": scores[best].mean(), "margin": doubt, "others": others}

    def _key(self, name: str, records: Records) -> tuple[str, bytes]:
        return name, view_of(self._presenter.game, records, self._seat).tobytes()

    def _changes(self, move: list[Part]) -> set[tuple[Hashable, Hashable]]:
        before, after = (
            self._presenter.reversible(seat_view_of(self._presenter.game, records, self._seat))
            for records in (move[0].before, move[-1].after)
        )
        return {(old, new) for old, new in zip(before, after, strict=True) if old != new}

    def _undoes(self, move: list[Part]) -> bool:
        return any((new, old) in self._advised_changes for old, new in self._changes(move))

    def _remember(self, name: str, move: list[Part]) -> None:
        self._advised_changes |= self._changes(move)
        for index, part in enumerate(move[1:], 1):
            self._plans[self._key(name, part.before)] = chosen_in(move[index:])
