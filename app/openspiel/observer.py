"""Observations and information states, as OpenSpiel asks for them."""

import numpy as np
import pyspiel

from touchline.envs.core import seat_view
from touchline.envs.core.game import AnyGame
from touchline.openspiel.state import SpielState


def observer_of(
    game: AnyGame, kind: pyspiel.IIGObservationType
) -> "Observer | PrivateObserver | None":
    """`None` for a kind that there is no observer for, as OpenSpiel expects."""
    if kind.private_info == pyspiel.PrivateInfoType.ALL_PLAYERS:
        return None
    if kind.public_info:
        return Observer(game, kind)
    one_seat = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
    return PrivateObserver(game) if one_seat and not kind.perfect_recall else None


class PrivateObserver:
    """The lines of a seat's description that a spectator's lacks. It has no tensor."""

    def __init__(self, game: AnyGame) -> None:
        self._game, self.tensor, self.dict = game, None, dict[str, object]()

    def set_from(self, state: SpielState, player: int) -> None:
        """There is no tensor to fill."""

    def string_from(self, state: SpielState, player: int) -> str:
        if state.node is None:
            return ""
        own, public = (
            seat_view.describe(self._game, state.node.states, seat).splitlines()
            for seat in (player, None)
        )
        return "\n".join(line for line in own if line not in public)


class Observer:
    """With no private information asked for, it shows what a spectator sees."""

    def __init__(self, game: AnyGame, kind: pyspiel.IIGObservationType) -> None:
        self._game, self._perfect_recall = game, kind.perfect_recall
        self._private = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        seats = game.seats if self._perfect_recall and self._private else 0
        self.tensor = np.zeros(seats + len(game.observation_scale), dtype=np.float32)
        self.dict = {"seat": self.tensor[:seats]} if seats else {}
        self.dict["observation"] = self.tensor[seats:]

    def set_from(self, state: SpielState, player: int) -> None:
        game, seat = self._game, player if self._private else None
        self.tensor.fill(0)
        if "seat" in self.dict:
            self.dict["seat"][player] = 1
        if state.node is not None:
            view = seat_view.view_of(game, state.node.states, seat)
            self.dict["observation"][:] = view / game.observation_scale

    def string_from(self, state: SpielState, player: int) -> str:
        node, seat = state.node, player if self._private else None
        if node is None:
            return "Dealing."
        if not self._perfect_recall:
            return seat_view.describe(self._game, node.states, seat)
        if seat is None:
            return "\n".join(node.recall().lines(None))
        return node.information_state(seat)
