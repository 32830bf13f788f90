"""Which actions are legal for the seat to act."""

from touchline.envs.champion.actions import ACTIONS, FACES
from touchline.envs.champion.cards import CUPS, GOOOAL_ANSWERS, PLAYERS, WORDS
from touchline.envs.champion.rules import piles
from touchline.envs.champion.rules.matching import can_give, can_play, placeable
from touchline.envs.champion.state import NO_OFFER, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, State, inline_kernel, kernel

BOTH = 0b11


@inline_kernel
def _allow_cards(state: State, first_action: int, wanted: Array) -> None:
    hand = state.managers[state.seat].hand
    for word in range(WORDS):
        bits.add_word(state.legal, first_action + 64 * word, hand.kinds[word] & wanted[word])


@inline_kernel
def _allow_playing(state: State) -> None:
    """A match (H5), or placing, which needs none (H13)."""
    _allow_cards(state, ACTIONS.play, state.matches)
    bits.add_word(state.legal, ACTIONS.place, placeable(state.managers[state.seat]))


@inline_kernel
def _allow_drawing(state: State) -> None:
    """Either pile (H7); else a reshuffle; else the draw is dropped (H17)."""
    stocked = piles.stocked_piles(state)
    if stocked:
        bits.add_word(state.legal, ACTIONS.draw, stocked)
    elif bits.count(state.discards.kinds):
        bits.add(state.legal, ACTIONS.reshuffle)
    else:
        bits.add(state.legal, ACTIONS.decline)


@inline_kernel
def _allow_finishing(state: State) -> None:
    """End the turn, or first use an Agent on any other seat (H11)."""
    bits.add(state.legal, ACTIONS.end_turn)
    if can_give(state, state.managers[state.seat]):
        bits.add_word(state.legal, ACTIONS.offer, (1 << FACES * (state.seats - 1)) - 1)


@kernel
def legal_actions(state: State) -> None:
    phase, manager = state.phase, state.managers[state.seat]
    if state.offer != NO_OFFER:
        _allow_cards(state, ACTIONS.give, PLAYERS)
    elif phase == Phase.TURN:
        _allow_playing(state)
        _allow_drawing(state)
    elif phase == Phase.DRAWN:
        _allow_playing(state)
        bits.add(state.legal, ACTIONS.decline)
    elif phase == Phase.MUST_PLAY and can_play(state, manager):
        _allow_playing(state)
    elif phase == Phase.COMBINE:
        _allow_cards(state, ACTIONS.play, state.links)
        _allow_finishing(state)
    elif phase == Phase.PLACE:
        bits.add_word(state.legal, ACTIONS.place, placeable(manager))
        bits.add(state.legal, ACTIONS.end_turn)
    elif phase == Phase.GIVE:
        _allow_finishing(state)
    elif phase == Phase.ANSWER_REFEREE:
        _allow_cards(state, ACTIONS.play, CUPS)
        bits.add(state.legal, ACTIONS.decline)
    elif phase == Phase.ANSWER_GOOOAL:
        _allow_cards(state, ACTIONS.play, GOOOAL_ANSWERS)
        _allow_drawing(state)
    elif phase == Phase.DIRECTION:
        bits.add_word(state.legal, ACTIONS.direction, BOTH)
    elif phase == Phase.TURN_UP:
        bits.add_word(state.legal, ACTIONS.turn_up, BOTH)
    else:  # a draw is due: for a debt, after a reshuffle, or for being unable to play (H9)
        _allow_drawing(state)
