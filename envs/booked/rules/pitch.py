"""The pitches: squads, ratings and discipline."""

from touchline.envs.booked.cards import MAX_NATIONS, MAX_PLAYERS, ROLES, SEVEN, SQUAD, WORDS, Move
from touchline.envs.booked.rules.default_box import box_of
from touchline.envs.booked.rules.piles import put_on_discards
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.record import score

PLACE_POINTS = 0.1
"""Under `reward="score"`, for a place in one's best squad. All seven are worth less than a win."""
_EVERY_SEAT = 0x01_01_01_01_01_01


@kernel
def places_filled(state: State, players: Array, nation: int) -> int:
    """How many places of a legal seven these players fill for one nation (B13)."""
    filled = 0
    for role in range(ROLES):
        count = 0
        for word in range(WORDS):
            alike = box_of(state).nations[nation, word] & box_of(state).roles[role, word]
            count += bits.popcount(players[word] & alike)
        filled += min(count, SQUAD[role])
    return filled


@inline_kernel
def has_seven(manager: Record) -> bool:
    """Whether a legal seven stands on the manager's pitch (B13)."""
    return bool(manager.progress == SEVEN)


@inline_kernel
def _rival_nations(state: State, seat: int) -> int:
    return int(state.nations_fielded & ~(0xFF << 8 * seat))


@inline_kernel
def rivals_have_players(state: State, seat: int) -> bool:
    return _rival_nations(state, seat) != 0


@inline_kernel
def can_tackle(state: State, seat: int) -> bool:
    """Whether a player in hand shares a nation with one on an opponent's pitch (B5)."""
    return bool(_rival_nations(state, seat) & state.managers[seat].nations_held * _EVERY_SEAT)


@kernel
def owner_of(state: State, player: int) -> int:
    """The seat on whose pitch a fielded player stands."""
    owner = 0
    for seat in range(state.seats):
        owner += seat * bits.has(state.managers[seat].pitch, player)
    return owner


@kernel
def _recount(state: State, seat: int, nation: int) -> None:
    """Pay for progress, and charge as much for losing it, so that no loop earns anything."""
    manager = state.managers[seat]
    filled = places_filled(state, manager.pitch, nation)
    manager.squads[nation] = filled
    bit = 8 * seat + nation
    state.nations_fielded = state.nations_fielded & ~(1 << bit) | (filled > 0) << bit
    before, best = manager.progress, 0
    for other in range(MAX_NATIONS):
        best = max(best, manager.squads[other])
    manager.progress = best
    if state.pays_score and best != before:
        score(state, 1 << seat, PLACE_POINTS * (best - before))


@kernel
def join_pitch(state: State, seat: int, player: int) -> None:
    """A pitch takes any player (B3)."""
    manager, face = state.managers[seat], box_of(state).faces[player]
    bits.add(manager.pitch, player)
    manager.rating += face.rating
    _recount(state, seat, face.nation)


@kernel
def leave_pitch(state: State, seat: int, player: int) -> None:
    manager, face = state.managers[seat], box_of(state).faces[player]
    bits.remove(manager.pitch, player)
    manager.rating -= face.rating
    _recount(state, seat, face.nation)


@kernel
def send_to_discards(state: State, seat: int, player: int) -> None:
    """A tackled or sent-off player ends on top of the discards, over any Yellow (B5, B6)."""
    leave_pitch(state, seat, player)
    if bits.has(state.booked, player):
        bits.remove(state.booked, player)
        put_on_discards(state, MAX_PLAYERS + Move.YELLOW)
    put_on_discards(state, player)


@inline_kernel
def highest_rating(state: State) -> int:
    highest = 0
    for seat in range(state.seats):
        highest = max(highest, state.managers[seat].rating)
    return highest
