"""What the games of a match show, and how two matches on the same deals differ."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.scores import seat_scores
from touchline.arena.analysis.estimates import Estimate, difference, mean, share
from touchline.arena.analysis.leads import LEVEL, MEASURES, STAGES, leaders
from touchline.arena.analysis.moves import MoveCounts
from touchline.arena.decisions import Decisions
from touchline.arena.match import Match, seats_of
from touchline.arena.replay import changed_options

_RESULT = [("winners", "i1"), ("ending", "i1"), ("steps", "i4")]
_BARS = 20
_PERCENTILES = (0, 5, 50, 95, 100)


class Sample:
    """The `games` games of a match, played and counted."""

    def __init__(self, match: Match, games: int, progress: Callable[[int], object] | None) -> None:
        self.game = game = match.game
        self.deals = np.arange(games) // len(match.agents)
        self.results = np.zeros(games, dtype=_RESULT)
        self.leaders = np.zeros((games, len(MEASURES), len(STAGES)), dtype=np.int8)
        self.moves = MoveCounts(game, int(self.deals[-1]) + 1)
        scoring = game.from_dict(game.config.model_dump(mode="json") | {"reward": "score"})
        self.result = match.play_in_detail(games, self._add, progress, paying=scoring)

    def _add(self, decisions: Decisions) -> None:
        for field, _ in _RESULT:
            self.results[field][decisions.numbers] = decisions.ends[field]
        self.leaders[decisions.numbers] = leaders(self.game, decisions)
        self.moves.add(decisions, self.deals[decisions.numbers])

    def _share(self, values: NDArray[Any], among: Any = True) -> Estimate | None:
        counted = np.broadcast_to(among, len(values))
        return share(np.bincount(self.deals, values * counted), np.bincount(self.deals, counted))

    def _comebacks(self, measure: str, stage: float) -> dict[str, Any]:
        leader = self.leaders[:, MEASURES.index(measure), STAGES.index(stage)]
        winners = self.results["winners"]
        telling = (leader != LEVEL) & (winners != 0)
        overtaken = winners >> np.maximum(leader, 0) & 1 == 0
        return {
            "after": stage,
            "games": int(telling.sum()),
            "share": self._share(overtaken, telling),
        }

    def _ending(self, name: str) -> Estimate | None:
        codes = np.unique(self.results["ending"]).tolist()
        named = [code for code in codes if self.game.ending_name(code) == name]
        return self._share(np.isin(self.results["ending"], named))

    def figures(self, endings: Iterable[str], moves: Iterable[str]) -> dict[str, Any]:
        """The figures that have intervals, with a row for each of these endings and moves."""
        game, results = self.game, self.results
        scores = seat_scores(game, results)
        return {
            "seats": [
                {"seats": seats_of(game, side), "score": self._share(scores[:, side])}
                for side in range(game.config.sides)
            ],
            "length": mean(np.bincount(self.deals, results["steps"]), np.bincount(self.deals)),
            "no_winner": self._share(results["winners"] == 0),
            "endings": [{"name": name, "share": self._ending(name)} for name in endings],
            "comebacks": {
                measure: [self._comebacks(measure, stage) for stage in STAGES]
                for measure in MEASURES
            },
            "moves": [{"name": name, **self.moves.figures(name)} for name in moves],
        }

    def description(self, edges: Sequence[int]) -> dict[str, Any]:
        """The figures that have no counterpart in a change."""
        steps = self.results["steps"]
        percentiles = np.percentile(steps, _PERCENTILES, method="inverted_cdf").tolist()
        bars = np.bincount(np.digitize(steps, edges[1:]), minlength=len(edges)).tolist()
        return {
            "options": changed_options(self.game),
            "agents": self.result.as_json()["agents"],
            "length_percentiles": dict(zip(map(str, _PERCENTILES), percentiles, strict=True)),
            "length_histogram": {"from": list(edges), "games": bars},
        }


def _histogram_edges(samples: Sequence[Sample]) -> list[int]:
    """Where each bar starts. The last has no end, so that a few long games squash no others."""
    low = min(int(sample.results["steps"].min()) for sample in samples)
    high = max(int(np.percentile(sample.results["steps"], 99)) for sample in samples) + 1
    return list(range(low, high, math.ceil((high - low) / _BARS)))


def _change(variant: Any, base: Any) -> Any:
    """Two trees of one shape, with each pair of figures replaced by its difference."""
    if isinstance(base, dict):
        return {key: _change(variant[key], base[key]) for key in base if key != "games"}
    if isinstance(base, list) and any(isinstance(item, dict) for item in base):
        return [_change(*pair) for pair in zip(variant, base, strict=True)]
    return difference(variant, base) if isinstance(base, Estimate | None) else base


def _as_json(tree: Any) -> Any:
    if isinstance(tree, dict):
        return {key: _as_json(value) for key, value in tree.items()}
    if isinstance(tree, list):
        return list(map(_as_json, tree))
    return tree.as_json() if isinstance(tree, Estimate) else tree


def findings(samples: Sequence[Sample]) -> dict[str, Any]:
    """`base`, `variant` and `change`, whose lists have the same rows in the same order."""
    endings = dict.fromkeys(name for s in samples for name, _ in s.result.endings.most_common())
    moves = dict.fromkeys(name for sample in samples for name in sample.moves.ever_legal())
    edges, figures = _histogram_edges(samples), [s.figures(endings, moves) for s in samples]
    base, *variant = (
        sample.description(edges) | _as_json(own)
        for sample, own in zip(samples, figures, strict=True)
    )
    if not variant:
        return {"base": base, "variant": None, "change": None}
    return {"base": base, "variant": variant[0], "change": _as_json(_change(*figures[::-1]))}
