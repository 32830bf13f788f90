"""Which actions are legal for the seat to act."""

from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.cards import MAX_NATIONS, MAX_PLAYERS, NONE, SPECIAL_KINDS, WORDS, Move
from touchline.envs.booked.rules import pitch, stack, turn
from touchline.envs.booked.rules.default_box import box_of
from touchline.envs.booked.state import Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel

_DISCIPLINE = 1 << Move.YELLOW | 1 << Move.RED


@inline_kernel
def _kinds_held(manager: Record) -> int:
    kinds = 0
    for kind in range(SPECIAL_KINDS):
        kinds |= (manager.specials[kind] > 0) << kind
    return kinds


@inline_kernel
def _allow_discards(state: State, manager: Record) -> None:
    for word in range(WORDS):
        bits.add_word(state.legal, ACTIONS.discard + 64 * word, manager.hand[word])
    bits.add_word(state.legal, ACTIONS.discard + MAX_PLAYERS, _kinds_held(manager))


@inline_kernel
def _allow_turn_actions(state: State, manager: Record) -> None:
    """Draw, play a player, show a Yellow or Red, Tackle or discard (B2)."""
    bits.add(state.legal, ACTIONS.draw_deck)
    bits.add_word(state.legal, ACTIONS.draw_discard, 1 if state.discards_size > 0 else 0)
    for word in range(WORDS):
        bits.add_word(state.legal, ACTIONS.play + 64 * word, manager.hand[word])
    _allow_discards(state, manager)
    cards = (
        _kinds_held(manager) & _DISCIPLINE if pitch.rivals_have_players(state, state.seat) else 0
    )
    bits.add_word(
        state.legal, ACTIONS.use, cards | pitch.can_tackle(state, state.seat) << Move.TACKLE
    )


@inline_kernel
def _allow_targets(state: State, manager: Record) -> None:
    """Any opposing player (B6, B10); for a Tackle, one of a nation in hand (B5)."""
    for word in range(WORDS):
        targets = 0
        for seat in range(state.seats):
            targets |= state.managers[seat].pitch[word]
        targets &= ~manager.pitch[word]
        if state.begun == Move.TACKLE:
            matching = 0
            for nation in range(MAX_NATIONS):
                matching |= box_of(state).nations[nation, word] * (
                    manager.nations_held >> nation & 1
                )
            targets &= matching
        bits.add_word(state.legal, ACTIONS.target + 64 * word, targets)


@inline_kernel
def _allow_tacklers(state: State, manager: Record) -> None:
    """A player in hand of the target's nation (B5)."""
    nation = box_of(state).faces[state.begun_target].nation
    for word in range(WORDS):
        tacklers = manager.hand[word] & box_of(state).nations[nation, word]
        bits.add_word(state.legal, ACTIONS.discard + 64 * word, tacklers)


@kernel
def legal_actions(state: State) -> None:
    manager = state.managers[state.seat]
    if state.begun_target != NONE:
        _allow_tacklers(state, manager)
    elif state.begun != NONE:
        _allow_targets(state, manager)
    elif state.phase == Phase.HAND_LIMIT:
        _allow_discards(state, manager)
    else:
        bits.add_word(state.legal, ACTIONS.use, stack.playable_instants(state, state.seat))
        if state.phase != Phase.TURN or state.depth > 0:
            bits.add(state.legal, ACTIONS.decline)
            return
        if pitch.has_seven(manager):
            bits.add(state.legal, ACTIONS.call)
        if turn.must_draw(state):
            bits.add(state.legal, ACTIONS.draw_deck)
        elif state.actions_left > 0:
            _allow_turn_actions(state, manager)
        else:
            bits.add(state.legal, ACTIONS.end_turn)
