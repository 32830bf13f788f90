"""Many games in which a learner meets itself or a pool, and each of its seats' transitions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from touchline.agents.abilities import abilities
from touchline.agents.registry import load_agent
from touchline.agents.running.answers import actions_of, checked_actions
from touchline.agents.running.learner_seats import LearnerSeats
from touchline.agents.running.runner import Rows
from touchline.agents.running.scores import scores_by_winners
from touchline.agents.training import ledger
from touchline.agents.training.ledger import Kept, Ledger, Seen
from touchline.agents.training.settings import MAX_GAMES, SELF
from touchline.agents.training.transitions import Outcomes, Transitions
from touchline.agents.views import Agent, Views, flat_masks, room_for
from touchline.envs.core.batch.buffers import check_memory
from touchline.envs.core.batch.stepping import MAX_THREADS
from touchline.envs.core.compiled.cache import bound_once
from touchline.envs.core.compiled.jit import Function
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.errors import ActionError, OptionError, OrderError, quoted
from touchline.envs.core.game import AnyGame, Game
from touchline.envs.core.seeding import checked_seed
from touchline.envs.core.support.validation import array_of, whole_number
from touchline.envs.core.thread_pool import Threads

ALL = slice(None)
Opponent = str | Agent
_TRUNCATED = int(Status.TRUNCATED)


class SelfPlay(LearnerSeats):
    """Games that each wait for a decision of the learner's. One that ends is dealt anew.

    Each game draws one of the `opponents` at its deal. Against `"self"` the learner has every seat,
    and against any other agent the seats of one side.

    Args:
        game: A game with its options.
        num_envs: How many games are played side by side.
        opponents: The pool: agents, their names, or `"self"`.
        seed: Fixes the deals, the draws from the pool and the opponents' moves.
        weights: How often each of the `opponents` is drawn. By default all are alike.
        outcome_share: The share of each reward that is for the game's result. The rest is what
            the game pays.
        teacher: The agent whose moves `advice` gives.
        threads: How many threads play the games.
    """

    def __init__(
        self,
        game: AnyGame,
        num_envs: int,
        opponents: Opponent | Sequence[Opponent] = SELF,
        seed: int | None = None,
        *,
        weights: ArrayLike | None = None,
        outcome_share: float = 0.0,
        teacher: Opponent | None = None,
        threads: int | Threads = 1,
    ) -> None:
        if not isinstance(game, Game):
            raise OptionError(f"SelfPlay takes a game with its options, not {quoted(game)}")
        check_memory(game, size := whole_number("num_envs", num_envs, 1, MAX_GAMES))
        named: Sequence[Any] = opponents if isinstance(opponents, list | tuple) else [opponents]
        if not isinstance(outcome_share, int | float) or not 0 <= outcome_share <= 1:
            raise OptionError(f"outcome_share must be from 0 to 1, not {quoted(outcome_share)}")
        if not isinstance(threads, Threads):
            threads = Threads(whole_number("threads", threads, 1, MAX_THREADS))
        pool = [_loaded(one, game) for one in named]
        super().__init__(game, size, pool, with_partners=True, threads=threads)
        self.threads, self._scores = threads, np.zeros((2, len(pool)))
        if weights is not None:
            self.set_weights(weights)
        self._teacher = None if teacher is None else load_agent(teacher, game)
        if teacher is not None and abilities(self._teacher).reads_history:
            self.runner.keep_moves()
        sides, slots = game.config.sides, size * game.seats
        results = (scores_by_winners(game) * sides - 1) / (sides - 1)
        accounts = np.zeros(size, np.int64), np.zeros(slots, bool), np.zeros(slots)
        pay = outcome_share * results, 1.0 - outcome_share
        self._ledger = Ledger(*accounts, self.seat, self.returns, *pay)
        legal = self.runner.states["legal"]
        self._kept = Kept(room_for(game, slots)[0], np.zeros((slots, legal.shape[1]), legal.dtype))
        shape, kind = ((slots, len(game.vector)), np.float32) if game.vector else (slots, np.int64)
        self._actions = np.empty(shape, kind)
        self._extras: dict[str, NDArray[Any]] | None = None
        self._shown: Seen | None = None
        self._totals, self._keeps_views, self._is_whole = np.zeros(4), True, False
        self._first_seed: int | None = checked_seed(seed)
        """Until the first deal. It is put off, as it may ask an opponent that is slow."""

    def reset(self, seed: int | None = None) -> None:
        """Deal all games anew. The decisions that were still open give no transitions."""
        seeds = np.random.default_rng(checked_seed(seed)).integers(2**63, size=self.size)
        self.seed(self.everyone, seeds)
        self._ledger.is_open[:] = False
        self._extras = self._shown = self._first_seed = None
        self._keeps_views, self._is_whole = True, False
        self._deal(self.everyone)
        self._is_whole = True

    def replace(self, place: int, agent: Opponent) -> None:
        """Give a place among the `opponents` to another. Games under way keep their opponent."""
        place = whole_number("place", place, 0, len(self._pool) - 1)
        self.give_place(place, _loaded(agent, self.game))

    def set_weights(self, weights: ArrayLike) -> None:
        """From now on, draw each of the `opponents` in proportion to its weight."""
        given, count = array_of(weights), len(self._pool)
        fits = given.shape == (count,) and given.dtype.kind in "iuf"
        if not (fits and given.min() >= 0 and 0 < given.sum() < np.inf):
            raise OptionError(
                f"weights must be {count} numbers from 0, and not all 0, not {quoted(weights)}"
            )
        self._bounds = given.cumsum() / given.sum()

    @property
    def seats(self) -> NDArray[np.int64]:
        """The seat that is to act in each game."""
        self._require_dealt()
        return np.array(self._ledger.to_act)

    @property
    def observation(self) -> NDArray[Any]:
        """The view of that seat, in an array that later steps leave alone."""
        return np.asarray(self._seen().observation)

    @property
    def action_mask(self) -> NDArray[np.int8]:
        """Its legal actions. With continuous actions it has no columns."""
        return flat_masks(self.game, self._seen().masks)

    def views(self) -> Views:
        """The same decisions for an agent, such as a policy or a search. It copies each game."""
        self._require_dealt()
        return self.runner.views(self.everyone)

    def look(self, place: int = 0, part: slice = ALL) -> tuple[NDArray[Any], NDArray[np.int8]]:
        """For a central critic: the views of the seats `place` to the left of those to act."""
        return self.runner.look((self.seats[part] + place) % self.game.seats, part)

    def advice(self, part: slice = ALL) -> NDArray[Any]:
        """What the teacher would do in each game."""
        self._require_dealt()
        if self._teacher is None:
            raise OptionError("advice needs a teacher")
        actions = actions_of(self._teacher, self.runner.views(self.everyone[part]))
        for cause in self.runner.illegal(self.everyone[part], actions).values():
            raise ActionError(f"the teacher cannot be imitated: {cause}")
        return actions

    def step(self, actions: ArrayLike, **extras: ArrayLike) -> Transitions:
        """Play an action in each game, and then the opponents' moves.

        Args:
            actions: One for each game.
            **extras: Arrays with a row for each game, such as log-probabilities. They come back
                with their decisions' transitions. Every step must have the same ones.

        Returns:
            The transitions that are now complete, because their seat is to act again or their game
            has ended. Every decision comes back once, at this step or at a later one.
        """
        if not self._keeps_views:
            raise OrderError("step needs the views that advance has not kept; reset first")
        self._seen()
        chosen, given = checked_actions(self.game, actions, self.size), self._checked(extras)
        decided = self.everyone * self.game.seats + self._ledger.to_act
        outcomes, ended = self._play(chosen, ALL)
        sizes, states = (self.size, *2 * [len(outcomes.slot)]), self.runner.states
        now, before, after = (Seen(*room_for(self.game, size)) for size in sizes)
        self._call(ledger.close, states, outcomes.slot, self._kept, now, before, after)
        self._start_anew(ended)
        self._call(ledger.show, states, ended, now, self._kept)
        self._shown, self._actions[decided], back = now, chosen, {}
        for name, kept in (self._extras or {}).items():
            kept[decided] = given[name]
            back[name] = kept.take(outcomes.slot, axis=0)
        seen = [(one.observation, flat_masks(self.game, one.masks)) for one in (before, after)]
        return Transitions(*outcomes, *seen[0], *seen[1], self._actions[outcomes.slot], back)

    def advance(self, actions: ArrayLike, part: slice = ALL) -> Outcomes:
        """As `step`, for a learner that keeps what it has read of each decision itself.

        Args:
            actions: One for each game of the `part`.
            part: The games to step, so that a device can work on the others meanwhile.

        Returns:
            The `slot`, `reward`, `terminated` and `truncated` of the complete transitions.
        """
        self._require_dealt()
        if (
            not isinstance(part, slice)
            or part.step not in (None, 1)
            or not self.everyone[part].size
        ):
            raise OptionError(f"part must be a run of the games, not {quoted(part)}")
        actions = checked_actions(self.game, actions, len(self.everyone[part]))
        outcomes, ended = self._play(actions, part)
        self._keeps_views = False
        self._start_anew(ended)
        return outcomes

    def take_totals(self) -> dict[str, float]:
        """Sums over the games that have ended since the last call.

        Returns:
            How many `games` they are, the `returns` of one of the learner's seats in each, their
            `steps` by all seats, and how many were `truncated`.
        """
        totals, self._totals = self._totals.tolist(), np.zeros(4)
        return dict(zip(("games", "returns", "steps", "truncated"), totals, strict=True))

    def take_scores(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """How the games that have ended since the last call went, for each of the `opponents`.

        Returns:
            The number of games against each, and the points that the learner won in them.
        """
        (games, points), self._scores = self._scores, np.zeros_like(self._scores)
        return games, points

    def _checked(self, extras: dict[str, ArrayLike]) -> dict[str, NDArray[Any]]:
        given = {name: np.asarray(array) for name, array in extras.items()}
        for name, array in given.items():
            if array.shape[:1] != (self.size,):
                raise OptionError(
                    f"{name} must have {self.size:,} rows, not the shape {array.shape}"
                )
        if self._extras is None:
            slots = len(self._actions)
            self._extras = {k: np.empty((slots, *v.shape[1:]), v.dtype) for k, v in given.items()}
        if _kinds(given) != _kinds(self._extras):
            raise OptionError("every step needs extras of the same names, shapes and types")
        return given

    def _call(self, driver: Function, *arguments: Any) -> Any:
        return bound_once(self.game.rules.compiled(driver), *arguments)(*arguments)

    def _require_dealt(self) -> None:
        """A game that waits for an opponent would show that seat's cards."""
        if self._first_seed is not None:
            self.reset(self._first_seed)
        if not self._is_whole:
            raise OrderError("a step has failed halfway; reset the games")

    def _seen(self) -> Seen:
        self._require_dealt()
        if self._shown is None:
            self._shown = Seen(*room_for(self.game, self.size))
            self._call(ledger.show, self.runner.states, self.everyone, self._shown, self._kept)
        return self._shown

    def _play(self, actions: NDArray[Any], part: slice) -> tuple[Outcomes, Rows]:
        """Also gives the games that have ended, which are left as they are."""
        runner, rows = self.runner, self.everyone[part]
        runner.submit(rows, actions)
        self._shown, self._is_whole = None, False
        runner.run()
        out, over = Outcomes.blank(len(rows) * self.game.seats + 1), np.empty(len(rows), bool)
        played = runner.states[part], runner.take_rewards(part)
        count = self._call(ledger.settle, self._ledger, rows[0], *played, out, over)
        return out.part(slice(count)), rows[over]

    def _start_anew(self, rows: Rows) -> None:
        if len(rows):
            states = self.runner.states
            steps, status, winners = (states[name][rows] for name in ("steps", "status", "winners"))
            points = scores_by_winners(self.game)[winners, self.seat[rows]]
            for sums, weights in zip(self._scores, (None, points), strict=True):
                sums += np.bincount(self._met[rows], weights, len(sums))
            cut = np.count_nonzero(status == _TRUNCATED)
            self._totals += np.array([len(rows), self.returns[rows].sum(), steps.sum(), cut])
            self._deal(rows)
        self._is_whole = True

    def _deal(self, rows: Rows) -> None:
        self.start(rows, {})
        self.runner.take_rewards(rows)  # no decision of the learner's has earned these
        self._ledger.to_act[rows] = self.runner.states["seat"][rows]


def _loaded(opponent: Opponent, game: AnyGame) -> Agent | None:
    return None if isinstance(opponent, str) and opponent == SELF else load_agent(opponent, game)


def _kinds(arrays: dict[str, NDArray[Any]]) -> dict[str, object]:
    return {name: (array.shape[1:], array.dtype) for name, array in arrays.items()}
