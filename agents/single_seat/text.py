"""Many single-seat games in words, for a trainer of language models."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.chat import prompts
from touchline.agents.registry.versions import game_for
from touchline.agents.running.answers import answer_of
from touchline.agents.single_seat.seeds import low_bits, one_a_slot
from touchline.agents.single_seat.slots import Opponents, Slots
from touchline.agents.views import Views
from touchline.envs.core import seat_view
from touchline.envs.core.errors import ActionError, OptionError, OrderError, quoted
from touchline.envs.core.game import AnyGame, Game
from touchline.envs.core.records import take
from touchline.envs.core.support.validation import flag, whole_number

Info = dict[str, Any]
Flags = NDArray[np.bool_]


class TextEnv:
    """Games that give prompts and take replies. One that has ended waits for the next `reset`.

    Attributes:
        game: The game, with its options.
        num_envs: How many games are played at once.
        group_size: How many neighbouring games share a deal.
        system_prompt: The rules, and how to answer.
    """

    def __init__(self, seats: Slots, group_size: int, compact: bool, seed: Any) -> None:
        self.game, self.num_envs = seats.game, seats.size
        self.group_size = whole_number("group_size", group_size, 1, seats.size)
        if seats.size % self.group_size:
            raise OptionError(
                f"num_envs, {seats.size:,}, is no multiple of group_size, {group_size:,}"
            )
        self._seats, self._compact = seats, flag("compact", compact)
        self.system_prompt = prompts.system_prompt(self.game, self._compact)
        self._next_seeds = self._group_seeds(seed)
        self._seeds: list[int] = []
        seats.runner.keep_moves()

    def _group_seeds(self, seed: Any) -> list[int]:
        return [low_bits(one) for one in one_a_slot(seed, self.num_envs // self.group_size)]

    def reset(self, *, seed: int | Sequence[int] | None = None) -> tuple[list[str], list[Info]]:
        """Deals every game anew, and returns each one's prompt and info.

        Args:
            seed: Group `g` is dealt from `seed + g`, or from entry `g` of a list. With none, the
                deals are new, and follow from the last seed that was given.
        """
        seeds, seats = self._next_seeds if seed is None else self._group_seeds(seed), self._seats
        # Seeded each time, because a group's streams part as soon as its moves do.
        self._seeds = [one for one in seeds for _ in range(self.group_size)]
        self._next_seeds = [int(np.random.default_rng(one).integers(2**63)) for one in seeds]
        seats.reset(seats.everyone, self._seeds, [{}] * self.num_envs)
        return self._look({})

    def step(
        self, replies: Sequence[str | None]
    ) -> tuple[list[str], NDArray[np.float64], Flags, Flags, list[Info]]:
        """Plays a reply in each game, and then the opponents' moves.

        Args:
            replies: One for each game. That of a game which has ended is ignored.

        Returns:
            The prompts, the rewards, `terminated`, `truncated` and the infos.
        """
        views, seats = self.views, self._seats
        live = np.flatnonzero(~seats.ended)
        actions, misread = [], {}
        for index, (row, reply) in enumerate(self._live_replies(replies, live.tolist()).items()):
            action, fault = prompts.read(views, index, reply)
            actions.append(action if fault is None else "")  # which is left to on_illegal
            if fault is not None:
                if self.game.config.on_illegal == "raise":
                    raise ActionError(f"game {row}: {fault}")
                misread[row] = fault
        rewards = seats.play_answer(live, answer_of(lambda _: actions, views))
        texts, infos = self._look(misread)
        return texts, rewards, seats.terminated, seats.truncated, infos

    @property
    def views(self) -> Views:
        """The decisions of the games that have not ended, in order, for an agent to look at."""
        seats = self._seats
        seats.require_games(seats.everyone)
        if seats.ended.all():
            raise OrderError("every game is over; call reset()")
        return seats.runner.views(np.flatnonzero(~seats.ended))  # anew, as an agent may change them

    def _live_replies(self, replies: Any, live: list[int]) -> dict[int, str]:
        replies = replies.tolist() if isinstance(replies, np.ndarray) else replies
        if not isinstance(replies, list | tuple) or len(replies) != self.num_envs:
            raise ActionError(
                f"replies must be a list of {self.num_envs:,}, one a game, not {quoted(replies)}"
            )
        for row in live:
            if not isinstance(replies[row], str | None):
                raise ActionError(f"reply {row} must be text, not {quoted(replies[row])}")
        return {row: replies[row] or "" for row in live}

    def _look(self, misread: dict[int, str]) -> tuple[list[str], list[Info]]:
        seats, names = self._seats, self.game.action_names
        live = np.flatnonzero(~seats.ended)
        views = seats.runner.views(live) if len(live) else None
        texts, infos = [], []
        index_of = {row: index for index, row in enumerate(live.tolist())}
        for row, (seed, seat) in enumerate(zip(self._seeds, seats.seat.tolist(), strict=True)):
            if views is not None and row in index_of:
                texts.append(prompts.prompt(views, index_of[row], self._compact))
                legal = [names[one] for one in np.flatnonzero(views.action_mask[index_of[row]])]
            else:
                texts.append(self._last_view(row, seat))
                legal = []
            infos.append(
                {"seed": seed, "seat": seat, "legal_moves": legal, "misread": misread.get(row)}
            )
        return texts, infos

    def _last_view(self, row: int, seat: int) -> str:
        in_words = seat_view.describe_compactly if self._compact else seat_view.describe
        return in_words(self.game, take(self._seats.runner.states, [row]), seat)


def make_text_env(
    game: str | AnyGame,
    num_envs: int = 1,
    opponent: Opponents = "heuristic",
    seed: int | None = None,
    seat: int | None = None,
    *,
    group_size: int = 1,
    compact: bool = False,
    **options: Any,
) -> TextEnv:
    """Single-seat games for a language model to learn from: prompts come out, and replies go in.

    A reply that chooses no legal move loses its game, unless the option `on_illegal` is given.

    Args:
        game: A game, or its name.
        num_envs: How many games are played at once.
        opponent: The agent in the other seats, or a list of them.
        seed: Fixes the deals and the opponents' moves.
        seat: The learner's seat. By default it changes from deal to deal.
        group_size: How many neighbouring games share a deal, a seat, an opponent and its luck.
        compact: Whether each view is written in few tokens.
        **options: The game's options, if it is given by name.
    """
    if not isinstance(game, Game):
        opponents = opponent if isinstance(opponent, list | tuple) else [opponent]
        game, options = game_for(game, opponents).with_options(**options), {}
    if "on_illegal" not in game.config.model_fields_set:
        game = game.from_dict(game.config.model_dump(mode="json") | {"on_illegal": "forfeit"})
    return TextEnv(
        Slots.for_env(game, options, num_envs, opponent, seat), group_size, compact, seed
    )
