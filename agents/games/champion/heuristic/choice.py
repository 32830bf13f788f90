"""Give each legal way to start or go on a turn a worth, and take the best.

It sheds first the cards that are hard to play, and saves long runs and what needs no match for the
end. Of other hands it reads only the sizes and the backs.
"""

from touchline.agents.games.champion.heuristic import runs
from touchline.agents.games.champion.heuristic.runs import NO_TEAM, PLAYERS_HELD
from touchline.envs.champion import cards
from touchline.envs.champion.actions import ACTIONS, FACES
from touchline.envs.champion.cards import Symbol
from touchline.envs.champion.rules.default_deck import deck_of
from touchline.envs.champion.rules.matching import can_give, links_to, placeable
from touchline.envs.champion.rules.setup import full_teams, opponent
from touchline.envs.champion.state import NO_OFFER, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, Constants, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch
from touchline.envs.core.compiled.record import places_between, seat_after


class Worth(Constants):
    """What speaks for a move. Only differences count; the figures were tuned in self-play."""

    win = 1000
    # Laying player cards
    run = 12
    run_card = -12  # a long run has many ways in, so it is kept for the end
    run_card_laid = 12  # but once begun, it is laid in full
    stranded_card = -100
    back_shown = -26  # the next seat shows the back of the new top card
    colour_kept = 10  # the seat could follow its own colour
    # Special cards and placing
    referee = 80
    free_turn = 45
    goooal = 62
    agent = 40
    agent_unused = -25
    goalkeeper = 18
    place = -70
    cup = -95
    # Drawing
    draw = -150
    draw_plain = -120
    fits_top = 40
    joins_run = 210
    collected = 85
    collected_before = 30  # for each own player that is placed or in hand
    denied = 70
    denied_fifth = 130


WORTH = Worth()
NEVER = -(1 << 20)
SPECIALS_SHIFT = cards.PLAYER_CARDS - 64
"""The special cards are the second word of a card set from this bit on."""


@inline_kernel
def _is_legal_play(state: State, card: int) -> bool:
    return bits.has(state.legal, ACTIONS.play + card)


@inline_kernel
def _count_held(manager: Record, wanted: Array) -> int:
    """How many kinds of card a hand holds among the `wanted`."""
    total = 0
    for word in range(cards.WORDS):
        total += bits.popcount(manager.hand.kinds[word] & wanted[word])
    return total


@inline_kernel
def _colour_mates(state: State, card: int) -> int:
    """The seat's other cards that would go on `card` by colour."""
    same_colour = deck_of(state).by_colour[deck_of(state).faces[card].colour]
    return _count_held(state.managers[state.seat], same_colour) - 1


@inline_kernel
def _backs_show_teams(state: State) -> bool:
    team, alike = state.managers[0].team, True
    for player in range(cards.TEAM_SIZE):
        alike &= deck_of(state).faces[team * cards.TEAM_SIZE + player].back == team
    return alike


@inline_kernel
def _nearest_rival(state: State) -> int:
    """The other seat with the fewest cards; of equals, the one with most wins, then the next."""
    nearest, least = 0, -NEVER
    for turns in range(1, state.seats):
        seat = opponent(state, state.seat, turns)
        distance = 4 * state.managers[seat].held - state.managers[seat].wins
        if distance < least:
            nearest, least = seat, distance
    return nearest


@inline_kernel
def _run_worth(state: State, held: Record, first: int) -> int:
    """Laying player cards from `first` on. Own players join a run only if it wins the round."""
    only_players = bits.popcount(held.every) == state.managers[state.seat].held
    if only_players and runs.run_from(held, first, held.every)[0] == held.every:
        return WORTH.win
    if held.own >> first & 1:
        return NEVER
    run, stranded, last = runs.run_from(held, first, held.every & ~held.own)
    back = deck_of(state).faces[held.cards[last]].back
    card_worth = WORTH.run_card_laid if state.phase == Phase.COMBINE else WORTH.run_card
    follower = state.managers[opponent(state, state.seat, 1)]
    return int(
        WORTH.run
        + card_worth * bits.popcount(run)
        + WORTH.stranded_card * bits.popcount(stranded)
        + WORTH.colour_kept * (_colour_mates(state, held.cards[last]) > 0)
        + WORTH.back_shown * ((back != cards.PLAIN_BACK) & (follower.backs[back] > 0))
    )


@inline_kernel
def _special_worth(state: State, card: int) -> int:
    """Laying `card` and then all others with its symbol."""
    manager, symbol, alike = state.managers[state.seat], cards.symbol_of(card), 0
    for colour in range(cards.MAX_COLOURS):
        alike += manager.hand.copies[symbol * cards.MAX_COLOURS + colour]
    gifts = 0
    if symbol == Symbol.AGENT:
        gifts = min(alike + state.gifts, _count_held(manager, cards.PLAYERS))
    if alike + gifts == manager.held:
        return WORTH.win
    mates = _colour_mates(state, card) > 0
    # Of several, the colour that the seat can follow goes last.
    worth = WORTH.colour_kept * (mates == (alike == 1))
    if symbol == Symbol.REFEREE:
        return int(worth + WORTH.referee + WORTH.free_turn * (mates & (alike >= state.seats - 1)))
    if symbol == Symbol.GOOOAL:
        return worth + WORTH.goooal
    if symbol == Symbol.AGENT:
        return worth + WORTH.agent + WORTH.agent_unused * (gifts == 0)
    return worth + (WORTH.cup if symbol == Symbol.CUP else WORTH.goalkeeper)


@inline_kernel
def _best_play(state: State) -> tuple[int, int]:
    """The best card to lay, as an action, and its worth."""
    action, best = 0, NEVER
    specials = state.managers[state.seat].hand.kinds[1] >> SPECIALS_SHIFT
    while specials:
        card = cards.PLAYER_CARDS + bits.lowest(specials)
        worth = _special_worth(state, card) if _is_legal_play(state, card) else NEVER
        if worth > best:
            action, best = ACTIONS.play + card, worth
        specials = bits.without_lowest(specials)
    held = scratch(PLAYERS_HELD)
    manager = state.managers[state.seat]
    runs.list_players(
        deck_of(state), manager.hand.kinds, NO_TEAM if full_teams(state) else manager.team, held
    )
    for index in range(bits.popcount(held.every)):
        card = held.cards[index]
        worth = _run_worth(state, held, index) if _is_legal_play(state, card) else NEVER
        if worth > best:
            action, best = ACTIONS.play + card, worth
    return action, best


@inline_kernel
def _placing_worth(state: State) -> int:
    """Placing needs no match (H13), so unless it wins, it waits for a turn without one."""
    manager = state.managers[state.seat]
    own = placeable(manager)
    if full_teams(state) == 0 and own | manager.placed == cards.FULL_TEAM:
        return 2 * WORTH.win
    if bits.popcount(own) == manager.held:
        return WORTH.win + 1
    return WORTH.place


@inline_kernel
def _gathered(manager: Record) -> int:
    """The players of its team that a seat has placed or shows in hand, where backs show teams."""
    return int(bits.popcount(manager.placed) + manager.backs[manager.team])


@inline_kernel
def _team_worth(state: State, team: int) -> int:
    """What a player of this team adds to the seat's collection, or takes from the next seat's."""
    manager, follower = state.managers[state.seat], state.managers[opponent(state, state.seat, 1)]
    if (team != manager.team and team != follower.team) or full_teams(state):
        return 0
    if team == follower.team:
        return int(WORTH.denied + WORTH.denied_fifth * (_gathered(follower) == cards.TEAM_SIZE - 1))
    if _gathered(manager) == cards.TEAM_SIZE - 1:
        return 2 * WORTH.win
    return int(WORTH.collected + WORTH.collected_before * _gathered(manager))


@inline_kernel
def _drawing_worth(state: State, pile: int) -> int:
    """Drawing the back that a pile shows (H1). A card can still be played afterwards (H7)."""
    back = state.pile_backs[pile]
    if state.pile_sizes[pile] == 0:
        return NEVER
    if back == cards.PLAIN_BACK:
        return WORTH.draw_plain
    worth = WORTH.draw + WORTH.fits_top * (back == deck_of(state).faces[state.top].back)
    if _backs_show_teams(state):
        worth += WORTH.joins_run * (state.managers[state.seat].backs[back] > 0)
        worth += _team_worth(state, back)
    return int(worth)


@inline_kernel
def _best_draw(state: State) -> tuple[int, int]:
    first, second = _drawing_worth(state, 0), _drawing_worth(state, 1)
    return ACTIONS.draw + int(second > first), max(first, second)


@kernel
def _open_turn(state: State) -> int:
    """Lay, place, or first draw a card that is worth having."""
    manager = state.managers[state.seat]
    action, best = _best_play(state)
    own = placeable(manager)
    worth = _placing_worth(state) if own else NEVER
    if worth > best:
        action, best = ACTIONS.place + bits.lowest(own), worth
    if state.phase == Phase.TURN:
        draw, worth = _best_draw(state)
        if worth > best:
            return draw
    return action if best > NEVER else _draw_or_pass(state)


@kernel
def _draw_or_pass(state: State) -> int:
    """Where no pile can be drawn from, the first legal action is the reshuffle or the pass."""
    draw = _best_draw(state)[0]
    return draw if bits.has(state.legal, draw) else bits.nth(state.legal, 0)


@kernel
def _offer_or_end(state: State) -> int:
    """Give face down to the seat nearest to going out; an own player only to win the round."""
    manager = state.managers[state.seat]
    if not can_give(state, manager):
        return ACTIONS.end_turn
    players = _count_held(manager, cards.PLAYERS)
    kept = 0 if full_teams(state) else bits.popcount(placeable(manager))
    if players == kept and not players == manager.held <= state.gifts:
        return ACTIONS.end_turn
    return ACTIONS.offer + FACES * places_between(state, state.seat, _nearest_rival(state)) - 1


@kernel
def _best_gift(state: State) -> int:
    """The card that is the least use to its giver and to its receiver."""
    manager = state.managers[state.seat]
    receiver = state.managers[seat_after(state, state.seat, 1 + state.offer // FACES)]
    gift, least = 0, -NEVER
    for word in range(cards.WORDS):
        kinds = manager.hand.kinds[word] & cards.PLAYERS[word]
        while kinds:
            card, linked = 64 * word + bits.lowest(kinds), 0
            for other in range(cards.WORDS):
                linked += bits.popcount(
                    links_to(deck_of(state), card, other) & manager.hand.kinds[other]
                )
            team, back = card // cards.TEAM_SIZE, deck_of(state).faces[card].back
            use = 16 * (team == manager.team) + 4 * (team == receiver.team) + 2 * min(linked, 3)
            use += (back != cards.PLAIN_BACK) & (receiver.backs[back] > 0)
            if use < least:
                gift, least = card, use
            kinds = bits.without_lowest(kinds)
    return ACTIONS.give + gift


@inline_kernel
def _opening_worth(state: State, pile: int) -> int:
    """A first discard that the dealer can follow, and no special card or own player."""
    back, manager = state.pile_backs[pile], state.managers[state.seat]
    if back == manager.team and _backs_show_teams(state):
        return -2
    return -1 if back == cards.PLAIN_BACK else int(manager.backs[back])


@inline_kernel
def _direction(state: State) -> int:
    """Towards the neighbour with more wins, who will get the Referees and Goooals."""
    left, right = seat_after(state, state.seat, 1), seat_after(state, state.seat, state.seats - 1)
    return int(state.managers[right].wins > state.managers[left].wins)


@kernel
def choose(state: State, stream: Record, vector: Array) -> int:
    phase, own = state.phase, placeable(state.managers[state.seat])
    if state.offer != NO_OFFER:
        return _best_gift(state)
    if phase in (Phase.TURN, Phase.DRAWN, Phase.MUST_PLAY):
        return _open_turn(state)
    if phase in (Phase.COMBINE, Phase.GIVE, Phase.ANSWER_REFEREE, Phase.ANSWER_GOOOAL):
        action, worth = _best_play(state)
        if worth > NEVER:
            return action
        return (
            _offer_or_end(state) if phase in (Phase.COMBINE, Phase.GIVE) else _draw_or_pass(state)
        )
    if phase == Phase.PLACE:
        return ACTIONS.place + bits.lowest(own) if own else ACTIONS.end_turn
    if phase == Phase.DIRECTION:
        return ACTIONS.direction + _direction(state)
    if phase == Phase.TURN_UP:
        return ACTIONS.turn_up + int(_opening_worth(state, 1) > _opening_worth(state, 0))
    return _draw_or_pass(state)
