"""The pitches: squads, ratings and discipline."""

from touchline.envs.booked.codes import MAX_NATIONS, MAX_PLAYERS, ROLES, SEVEN, SQUAD, WORDS, Move
from touchline.envs.booked.rules.piles import put_on_discards
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
from touchline.envs.core.compiled.record import score

PLACE_POINTS = 0.1
"""Under `reward="score"`, for a place in one's best squad. All seven are worth less than a win."""
_EVERY_SEAT = 0x01_01_01_01_01_01


@kernel
def places_filled(game: Record, players: Array, nation: int) -> int:
    """How many places of a legal seven these players fill for one nation (B13)."""
    filled = 0
    for role in range(ROLES):
        count = 0
        for word in range(WORDS):
            alike = game.box.nations[nation, word] & game.box.roles[role, word]
            count += bits.popcount(players[word] & alike)
        filled += min(count, SQUAD[role])
    return filled


@inline_kernel
def has_seven(manager: Record) -> bool:
    """Whether a legal seven stands on the manager's pitch (B13)."""
    return bool(manager.progress == SEVEN)


@inline_kernel
def _rival_nations(game: Record, seat: int) -> int:
    return int(game.nations_fielded & ~(0xFF << 8 * seat))


@inline_kernel
def rivals_have_players(game: Record, seat: int) -> bool:
    return _rival_nations(game, seat) != 0


@inline_kernel
def can_tackle(game: Record, seat: int) -> bool:
    """Whether a player in hand shares a nation with one on an opponent's pitch (B5)."""
    return bool(_rival_nations(game, seat) & game.managers[seat].nations_held * _EVERY_SEAT)


@kernel
def owner_of(game: Record, player: int) -> int:
    """The seat on whose pitch a fielded player stands."""
    owner = 0
    for seat in range(game.seats):
        owner += seat * bits.has(game.managers[seat].pitch, player)
    return owner


@kernel
def _recount(game: Record, seat: int, nation: int) -> None:
    """Pay for progress, and charge as much for losing it, so that no loop earns anything."""
    manager = game.managers[seat]
    filled = places_filled(game, manager.pitch, nation)
    manager.squads[nation] = filled
    bit = 8 * seat + nation
    game.nations_fielded = game.nations_fielded & ~(1 << bit) | (filled > 0) << bit
    before, best = manager.progress, 0
    for other in range(MAX_NATIONS):
        best = max(best, manager.squads[other])
    manager.progress = best
    if game.pays_score and best != before:
        score(game, 1 << seat, PLACE_POINTS * (best - before))


@kernel
def join_pitch(game: Record, seat: int, player: int) -> None:
    """A pitch takes any player (B3)."""
    manager, face = game.managers[seat], game.box.faces[player]
    bits.add(manager.pitch, player)
    manager.rating += face.rating
    _recount(game, seat, face.nation)


@kernel
def leave_pitch(game: Record, seat: int, player: int) -> None:
    manager, face = game.managers[seat], game.box.faces[player]
    bits.remove(manager.pitch, player)
    manager.rating -= face.rating
    _recount(game, seat, face.nation)


@kernel
def send_to_discards(game: Record, seat: int, player: int) -> None:
    """A tackled or sent-off player ends on top of the discards, over any Yellow (B5, B6)."""
    leave_pitch(game, seat, player)
    if bits.has(game.booked, player):
        bits.remove(game.booked, player)
        put_on_discards(game, MAX_PLAYERS + Move.YELLOW)
    put_on_discards(game, player)


@inline_kernel
def highest_rating(game: Record) -> int:
    highest = 0
    for seat in range(game.seats):
        highest = max(highest, game.managers[seat].rating)
    return highest
