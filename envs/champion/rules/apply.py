"""The legal actions of each phase, and the rule that each action leads to."""

from touchline.envs.champion.actions import ACTIONS, FACES
from touchline.envs.champion.cards import CUPS, GOOOAL_ANSWERS, PLAYERS, WORDS
from touchline.envs.champion.rules import piles, setup, turn
from touchline.envs.champion.rules.matching import can_give, can_play, placeable
from touchline.envs.champion.state import NO_OFFER, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel

BOTH = 0b11


@inline_kernel
def _allow_cards(game: Record, first_action: int, wanted: Array) -> None:
    hand = game.managers[game.seat].hand
    for word in range(WORDS):
        bits.add_word(game.legal, first_action + 64 * word, hand.kinds[word] & wanted[word])


@inline_kernel
def _allow_playing(game: Record) -> None:
    """A match (H5), or placing, which needs none (H13)."""
    _allow_cards(game, ACTIONS.play, game.matches)
    bits.add_word(game.legal, ACTIONS.place, placeable(game.managers[game.seat]))


@inline_kernel
def _allow_drawing(game: Record) -> None:
    """Either pile (H7); else a reshuffle; else the draw is dropped (H17)."""
    stocked = piles.stocked_piles(game)
    if stocked:
        bits.add_word(game.legal, ACTIONS.draw, stocked)
    elif bits.count(game.discards.kinds):
        bits.add(game.legal, ACTIONS.reshuffle)
    else:
        bits.add(game.legal, ACTIONS.decline)


@inline_kernel
def _allow_finishing(game: Record) -> None:
    """End the turn, or first use an Agent on any other seat (H11)."""
    bits.add(game.legal, ACTIONS.end_turn)
    if can_give(game, game.managers[game.seat]):
        bits.add_word(game.legal, ACTIONS.offer, (1 << FACES * (game.seats - 1)) - 1)


@kernel
def legal_actions(game: Record) -> None:
    phase, manager = game.phase, game.managers[game.seat]
    if game.offer != NO_OFFER:
        _allow_cards(game, ACTIONS.give, PLAYERS)
    elif phase == Phase.TURN:
        _allow_playing(game)
        _allow_drawing(game)
    elif phase == Phase.DRAWN:
        _allow_playing(game)
        bits.add(game.legal, ACTIONS.decline)
    elif phase == Phase.MUST_PLAY and can_play(game, manager):
        _allow_playing(game)
    elif phase == Phase.COMBINE:
        _allow_cards(game, ACTIONS.play, game.links)
        _allow_finishing(game)
    elif phase == Phase.PLACE:
        bits.add_word(game.legal, ACTIONS.place, placeable(manager))
        bits.add(game.legal, ACTIONS.end_turn)
    elif phase == Phase.GIVE:
        _allow_finishing(game)
    elif phase == Phase.ANSWER_REFEREE:
        _allow_cards(game, ACTIONS.play, CUPS)
        bits.add(game.legal, ACTIONS.decline)
    elif phase == Phase.ANSWER_GOOOAL:
        _allow_cards(game, ACTIONS.play, GOOOAL_ANSWERS)
        _allow_drawing(game)
    elif phase == Phase.DIRECTION:
        bits.add_word(game.legal, ACTIONS.direction, BOTH)
    elif phase == Phase.TURN_UP:
        bits.add_word(game.legal, ACTIONS.turn_up, BOTH)
    else:  # a draw is due: for a debt, after a reshuffle, or for being unable to play (H9)
        _allow_drawing(game)


@kernel
def apply(game: Record, action: int) -> None:
    if action >= ACTIONS.play:
        turn.lay(game, action - ACTIONS.play)
    elif ACTIONS.draw <= action < ACTIONS.reshuffle:
        turn.draw(game, action - ACTIONS.draw)
    elif action == ACTIONS.decline:
        turn.decline(game)
    elif action == ACTIONS.end_turn:
        turn.end_turn(game)
    elif action < ACTIONS.direction:
        turn.place(game, action - ACTIONS.place)
    elif action >= ACTIONS.give:
        turn.give(game, action - ACTIONS.give)
    elif action >= ACTIONS.offer:
        game.offer = action - ACTIONS.offer
    elif action == ACTIONS.reshuffle:
        turn.reshuffle_to_draw(game)
    elif action >= ACTIONS.turn_up:
        setup.turn_up(game, action - ACTIONS.turn_up)
    else:
        setup.choose_direction(game, action - ACTIONS.direction)
