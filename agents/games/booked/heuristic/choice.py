"""The rules of thumb, for each kind of decision."""

from touchline.agents.games.booked.heuristic.outlook import Outlook, outlook_of
from touchline.agents.games.booked.heuristic.players import (
    Players,
    among,
    best,
    both,
    count,
    countrymen,
    of_nation,
    only_if,
    players_in,
    prefer,
    some,
    without,
    worst,
)
from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.cards import HAND_LIMIT, MAX_PLAYERS, NONE, SEVEN, Move
from touchline.envs.booked.rules import piles, pitch, stack, turn
from touchline.envs.booked.rules.default_box import box_of
from touchline.envs.booked.state import ACTIONS_A_TURN, Phase
from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel

_LEAST_USEFUL_FIRST = tuple(
    int(move)
    for move in (Move.YELLOW, Move.OVERTURNED, Move.PLAY_ON, Move.RED, Move.PLAYER_TRANSFER)
)
_SMALL_TABLE = 3
"""Up to this many managers, hurting a rival is worth as much as helping oneself."""
_WATCHED = 3
"""Against a rival squad of this many places, cards of its nation are kept for Tackles."""
_LAST_CARDS = 4
"""With this many cards left before penalties, only ratings count."""
_LAST_ROUNDS = 10
"""With this many, any player is worth an answer."""
_WHIM = 32
"""One action in this many is a draw, so that no feud over the same players lasts for ever."""


@inline_kernel
def _may_use(state: State, move: int) -> bool:
    return bits.has(state.legal, ACTIONS.use + move)


@inline_kernel
def _ends_within(state: State, draws: int) -> bool:
    """Whether so many draws bring penalties."""
    return bool(state.second_deck and piles.cards_in_deck(state) <= draws)


@inline_kernel
def _is_race(state: State) -> bool:
    """Whether a seven is the likely way to win. A larger table runs the deck out sooner."""
    return bool(state.seats + state.second_deck <= _SMALL_TABLE + 1)


@inline_kernel
def _can_finish(state: State, look: Outlook, plays: int) -> bool:
    """Whether so many plays and the Player Transfers in hand seem to complete the seven."""
    transfers = state.managers[state.seat].specials[Move.PLAYER_TRANSFER]
    bought = min(transfers, count(both(look.opposing, look.missing)))
    played = min(plays, count(both(look.hand, look.wanted)))
    return bool(look.filled + bought + played >= SEVEN)


@kernel
def _target(state: State, look: Outlook) -> int:
    """Each line narrows the choice if it can, so the earlier preferences come first."""
    targets, booked = look.opposing, players_in(state.booked)
    if state.begun == Move.TACKLE:
        targets = both(targets, countrymen(state, look.hand))
    if state.phase == Phase.CALL and state.seat != state.turn:
        targets = prefer(players_in(state.managers[state.turn].pitch), targets)
    elif state.begun == Move.PLAYER_TRANSFER and _can_finish(state, look, 0):
        targets = prefer(look.missing, targets)
    targets = prefer(look.threats, targets)
    if state.begun == Move.TACKLE:
        targets = prefer(countrymen(state, look.spares), targets)
    if state.begun != Move.YELLOW and not _ends_within(state, _LAST_CARDS):
        targets = prefer(look.missing, targets)
    targets = prefer(look.leaders, targets)
    targets = prefer(booked if state.begun == Move.YELLOW else without(targets, booked), targets)
    return best(state, targets)


@kernel
def _least_useful_card(state: State, look: Outlook) -> int:
    idle = without(look.spares, look.guarded)
    if some(idle):
        return worst(state, idle)
    for kind in _LEAST_USEFUL_FIRST:
        if kind == Move.RED and some(look.spares):
            return worst(state, look.spares)
        if kind == Move.PLAYER_TRANSFER and some(look.hand):
            break
        if state.managers[state.seat].specials[kind] > 0:
            return MAX_PLAYERS + kind
    return worst(state, look.hand)


@kernel
def _objects(state: State) -> bool:
    """Whether the newest aimed move matters, and would end the wrong way if all now passed."""
    index = state.depth - 1
    while stack.is_answer(state.stack[index].move):
        index -= 1
    aimed, goes_through = state.stack[index], (state.depth - index) % 2 == 1
    victim, nation = state.managers[aimed.victim], box_of(state).faces[aimed.target].nation
    if aimed.victim == state.seat:
        harmless = aimed.move == Move.YELLOW and not bits.has(state.booked, aimed.target)
        nearly = victim.squads[nation] >= SEVEN - 1
        matters = state.seats == 2 or nearly or _ends_within(state, _LAST_ROUNDS)
        return bool(goes_through and matters and not harmless)
    if aimed.seat == state.seat or pitch.has_seven(victim):
        return not goes_through
    nearly = state.managers[aimed.seat].squads[nation] == SEVEN - 1
    return bool(goes_through and aimed.move == Move.PLAYER_TRANSFER and nearly)


@kernel
def _answer(state: State) -> int:
    """Play On is kept if possible, for Tackles are commoner than cards."""
    if _objects(state):
        for answer in (Move.OVERTURNED, Move.PLAY_ON):
            if _may_use(state, answer):
                return ACTIONS.use + answer
    return ACTIONS.decline


@kernel
def _interrupt(state: State) -> int:
    """Keep Player Transfers to break or mend a call, or for the last turn before penalties."""
    if state.phase != Phase.CALL:
        transfer = _ends_within(state, ACTIONS_A_TURN)
    elif state.seat == state.turn:
        transfer = _can_finish(state, outlook_of(state), 0)
    else:
        caller = state.managers[state.turn]
        transfer = caller.progress + caller.known_specials[Move.PLAYER_TRANSFER] >= SEVEN
    if transfer and _may_use(state, Move.PLAYER_TRANSFER):
        return ACTIONS.use + Move.PLAYER_TRANSFER
    return ACTIONS.decline


@inline_kernel
def _remove(state: State, targets: Players, tacklers: Players) -> int:
    """The cheapest move that takes one of the targets off its pitch, if there is any."""
    if not some(targets):
        return NONE
    if _may_use(state, Move.YELLOW) and some(both(targets, players_in(state.booked))):
        return ACTIONS.use + Move.YELLOW
    if some(both(targets, countrymen(state, tacklers))):
        return ACTIONS.use + Move.TACKLE
    return ACTIONS.use + Move.RED if _may_use(state, Move.RED) else NONE


@inline_kernel
def _contest(state: State, look: Outlook) -> int:
    """Stop a threat, or knock loose a player that one needs, with an action left to draw it."""
    action = NONE
    if state.actions_left > 1 or look.danger >= SEVEN - 1:
        action = _remove(
            state, look.threats, look.hand if look.danger >= SEVEN - 2 else look.spares
        )
    if action == NONE and state.actions_left > 1 and _is_race(state):
        action = _remove(state, both(look.opposing, look.missing), look.spares)
    return action


@inline_kernel
def _harry(state: State, look: Outlook) -> int:
    """Wear down the best-rated pitch; not by the last action, which leaves the player on offer."""
    if state.actions_left > 1:
        if _may_use(state, Move.RED):
            return ACTIONS.use + Move.RED
        if state.seats <= _SMALL_TABLE and some(both(look.leaders, countrymen(state, look.spares))):
            return ACTIONS.use + Move.TACKLE
    return ACTIONS.use + Move.YELLOW if _may_use(state, Move.YELLOW) else NONE


@inline_kernel
def _top_discard(state: State) -> int:
    return int(state.discards[state.discards_size - 1])


@inline_kernel
def _wants_top_discard(state: State, look: Outlook) -> bool:
    """A player that one needs, or that a threat might, unless it would go straight back."""
    if state.discards_size == 0:
        return False
    card, me = _top_discard(state), state.managers[state.seat]
    room = me.held < HAND_LIMIT or me.specials[Move.YELLOW] > 0
    if among(look.missing, card):
        return room or some(look.spares)
    room = room or some(without(look.spares, look.guarded))
    return room and some(look.threats) and among(look.guarded, card)


@kernel
def _draw(state: State, look: Outlook) -> int:
    """For ratings a sure player beats the deck. Nobody who trails draws the last card."""
    held = state.managers[state.seat].held
    must_wait = look.lead < 0 and _ends_within(state, 1)
    if state.discards_size > 0:
        card = _top_discard(state)
        useful = (card < MAX_PLAYERS and not _is_race(state)) or (
            card == MAX_PLAYERS + Move.PLAYER_TRANSFER
        )
        if must_wait or (useful and held < HAND_LIMIT):
            return ACTIONS.draw_discard
    if must_wait and held > 0:
        return ACTIONS.discard + _least_useful_card(state, look)
    return ACTIONS.draw_deck


@inline_kernel
def _build(state: State, look: Outlook) -> int:
    """Players are safe in hand, so they are played only from a full one, or before penalties."""
    late = _ends_within(state, _LAST_CARDS)
    plays = late or state.managers[state.seat].held >= HAND_LIMIT
    fitting = only_if(not late, both(look.hand, look.wanted))
    if plays and some(fitting):
        return ACTIONS.play + best(state, fitting)
    action = _harry(state, look)
    if action != NONE:
        return action
    if plays and some(look.hand):
        kept = only_if(look.danger >= _WATCHED and not late, look.guarded)
        return ACTIONS.play + best(state, prefer(without(look.hand, kept), look.hand))
    return _draw(state, look)


@inline_kernel
def _take_action(state: State, look: Outlook, stream: Record) -> int:
    fitting = both(look.hand, look.wanted)
    if some(fitting) and _can_finish(state, look, state.actions_left):
        return ACTIONS.play + best(state, fitting)
    if look.lead > 0 and _ends_within(state, state.actions_left):
        return ACTIONS.draw_deck
    calm = look.danger < SEVEN - 1 or state.actions_left == ACTIONS_A_TURN
    if rng.below(stream, _WHIM) == 0 and calm:
        return _draw(state, look) if _ends_within(state, 1) else ACTIONS.draw_deck
    if _wants_top_discard(state, look):
        return ACTIONS.draw_discard
    action = _contest(state, look)
    return _build(state, look) if action == NONE else action


@kernel
def _on_turn(state: State, stream: Record) -> int:
    if pitch.has_seven(state.managers[state.seat]):
        return ACTIONS.call
    look = outlook_of(state)
    if _may_use(state, Move.PLAYER_TRANSFER) and (
        _can_finish(state, look, 0) or _ends_within(state, ACTIONS_A_TURN)
    ):
        return ACTIONS.use + Move.PLAYER_TRANSFER
    if turn.must_draw(state):
        return ACTIONS.draw_deck
    return _take_action(state, look, stream) if state.actions_left > 0 else ACTIONS.end_turn


@kernel
def _tackler(state: State, look: Outlook) -> int:
    nation = box_of(state).faces[state.begun_target].nation
    return worst(state, prefer(look.spares, both(look.hand, of_nation(state, nation))))


@kernel
def choose(state: State, stream: Record, vector: Array) -> int:
    if state.begun_target != NONE:
        return ACTIONS.discard + _tackler(state, outlook_of(state))
    if state.begun != NONE:
        return ACTIONS.target + _target(state, outlook_of(state))
    if state.phase == Phase.HAND_LIMIT:
        return ACTIONS.discard + _least_useful_card(state, outlook_of(state))
    if state.depth > 0:
        return _answer(state)
    return _on_turn(state, stream) if state.phase == Phase.TURN else _interrupt(state)
