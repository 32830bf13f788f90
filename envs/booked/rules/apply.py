"""A manager's decisions: which actions are legal, and what each does."""

from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.codes import (
    HAND_LIMIT,
    MAX_NATIONS,
    MAX_PLAYERS,
    NONE,
    SPECIAL_KINDS,
    WORDS,
    Move,
    News,
    Phase,
)
from touchline.envs.booked.rules import piles, pitch, setup, stack
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.record import Status, announce, seat_after

_DISCIPLINE = 1 << Move.YELLOW | 1 << Move.RED


@inline_kernel
def _kinds_held(manager: Record) -> int:
    kinds = 0
    for kind in range(SPECIAL_KINDS):
        kinds |= (manager.specials[kind] > 0) << kind
    return kinds


@inline_kernel
def _allow_discards(game: Record, manager: Record) -> None:
    for word in range(WORDS):
        bits.add_word(game.legal, ACTIONS.discard + 64 * word, manager.hand[word])
    bits.add_word(game.legal, ACTIONS.discard + MAX_PLAYERS, _kinds_held(manager))


@inline_kernel
def _allow_turn_actions(game: Record, manager: Record) -> None:
    """Draw, play a player, show a Yellow or Red, Tackle or discard (B2)."""
    bits.add(game.legal, ACTIONS.draw_deck)
    bits.add_word(game.legal, ACTIONS.draw_discard, 1 if game.discards_size > 0 else 0)
    for word in range(WORDS):
        bits.add_word(game.legal, ACTIONS.play + 64 * word, manager.hand[word])
    _allow_discards(game, manager)
    cards = _kinds_held(manager) & _DISCIPLINE if pitch.rivals_have_players(game, game.seat) else 0
    bits.add_word(game.legal, ACTIONS.use, cards | pitch.can_tackle(game, game.seat) << Move.TACKLE)


@inline_kernel
def _allow_targets(game: Record, manager: Record) -> None:
    """Any opposing player (B6, B10); for a Tackle, one of a nation in hand (B5)."""
    for word in range(WORDS):
        targets = 0
        for seat in range(game.seats):
            targets |= game.managers[seat].pitch[word]
        targets &= ~manager.pitch[word]
        if game.begun == Move.TACKLE:
            matching = 0
            for nation in range(MAX_NATIONS):
                matching |= game.box.nations[nation, word] * (manager.nations_held >> nation & 1)
            targets &= matching
        bits.add_word(game.legal, ACTIONS.target + 64 * word, targets)


@inline_kernel
def _allow_tacklers(game: Record, manager: Record) -> None:
    """A player in hand of the target's nation (B5)."""
    nation = game.box.faces[game.begun_target].nation
    for word in range(WORDS):
        tacklers = manager.hand[word] & game.box.nations[nation, word]
        bits.add_word(game.legal, ACTIONS.discard + 64 * word, tacklers)


@kernel
def legal_actions(game: Record) -> None:
    manager = game.managers[game.seat]
    if game.begun_target != NONE:
        _allow_tacklers(game, manager)
    elif game.begun != NONE:
        _allow_targets(game, manager)
    elif game.phase == Phase.HAND_LIMIT:
        _allow_discards(game, manager)
    else:
        bits.add_word(game.legal, ACTIONS.use, stack.playable_instants(game, game.seat))
        if game.phase != Phase.TURN or game.depth > 0:
            bits.add(game.legal, ACTIONS.decline)
            return
        if pitch.has_seven(manager):
            bits.add(game.legal, ACTIONS.call)
        if game.actions_left > 0:
            _allow_turn_actions(game, manager)
        else:
            bits.add(game.legal, ACTIONS.end_turn)


@kernel
def _draw(game: Record, from_deck: bool) -> bool:
    """A hand above seven is discarded down before the window opens (B4, B9)."""
    game.actions_left -= 1
    if from_deck:
        piles.draw_from_deck(game)
        if piles.cards_in_deck(game) == 0:
            setup.run_out(game)
    else:
        piles.draw_from_discards(game)
    if game.status != Status.LIVE:
        return False
    within_limit: bool = game.managers[game.turn].held <= HAND_LIMIT
    game.phase = Phase.WINDOW if within_limit else Phase.HAND_LIMIT
    return within_limit


@kernel
def _play(game: Record, player: int) -> None:
    """Play a player to one's pitch (B3)."""
    piles.show_from_hand(game, game.managers[game.turn], player)
    pitch.join_pitch(game, game.turn, player)
    announce(game, News.PLAYED, game.turn, player, 0)
    game.actions_left -= 1
    game.phase = Phase.WINDOW


@kernel
def _discard(game: Record, card: int) -> None:
    """Discard as an action (B2), for a Tackle (B5), or at no cost to meet the hand limit (B4)."""
    piles.show_from_hand(game, game.managers[game.turn], card)
    piles.put_on_discards(game, card)
    game.actions_left -= game.phase != Phase.HAND_LIMIT
    if game.begun == Move.TACKLE:
        stack.push(game, Move.TACKLE, game.begun_target)
        announce(game, News.TACKLES, game.turn, card, game.begun_target)
        game.begun = game.begun_target = NONE
    else:
        announce(game, News.DISCARDED, game.turn, card, 0)
        game.phase = Phase.WINDOW


@kernel
def _use(game: Record, move: int) -> bool:
    """Answer the top of the stack (B11), or begin a move that needs a target."""
    if not stack.is_answer(move):
        game.begun = move
        return False
    piles.show_from_hand(game, game.managers[game.seat], MAX_PLAYERS + move)
    announce(game, News.ANSWERED, game.seat, move, stack.top_of(game).move)
    stack.push(game, move, NONE)
    return True


@kernel
def _aim(game: Record, target: int) -> bool:
    """A Yellow or Red costs an action (B2), and an instant none (B8)."""
    move = game.begun
    if move == Move.TACKLE:
        game.begun_target = target
        return False
    game.begun = NONE
    game.actions_left -= move != Move.PLAYER_TRANSFER
    piles.show_from_hand(game, game.managers[game.seat], MAX_PLAYERS + move)
    announce(game, News.AIMED, game.seat, move, target)
    stack.push(game, move, target)
    return True


@kernel
def _call(game: Record) -> None:
    """Call GOOOAL!, at no cost (B14)."""
    announce(game, News.CALLED, game.turn, 0, 0)
    game.phase = Phase.CALL


@kernel
def _decline(game: Record) -> bool:
    """Pass. A caller who declines to mend a broken seven gives the call up (B15)."""
    if game.depth == 0 and game.seat == game.turn:
        setup.fail_call(game)
        return False
    return True


@kernel
def apply(game: Record, action: int) -> None:
    """Those of the kernels above that return a flag say whether a window is to go round."""
    window = True
    if action < ACTIONS.play:
        window = _draw(game, action == ACTIONS.draw_deck)
    elif action < ACTIONS.discard:
        _play(game, action - ACTIONS.play)
    elif action < ACTIONS.use:
        _discard(game, action - ACTIONS.discard)
    elif action < ACTIONS.target:
        window = _use(game, action - ACTIONS.use)
    elif action < ACTIONS.call:
        window = _aim(game, action - ACTIONS.target)
    elif action == ACTIONS.call:
        _call(game)
    elif action == ACTIONS.decline:
        window = _decline(game)
    else:
        setup.start_turn(game, seat_after(game, game.turn, 1))
        window = False
    if window:
        setup.carry_on(game, game.seat)
