"""Substitution, Formation Switch and VAR Goal Check (C18, C19)."""

from touchline.envs.card_battler.cards import SUBSTITUTIONS, VAR_CARDS, Bench
from touchline.envs.card_battler.rules.hands import draw
from touchline.envs.card_battler.rules.seating import own_team
from touchline.envs.card_battler.rules.setup import set_lines
from touchline.envs.card_battler.state import Choice, News
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import copy
from touchline.envs.core.compiled.record import announce


@inline_kernel
def _spend_bench(game: Record, card: int) -> None:
    """A bench card counts as playing (C3)."""
    own_team(game).bench[card] -= 1
    game.played = True


@kernel
def substitute(game: Record, move: int) -> None:
    """Move a player in the lasting formation (C18)."""
    team = own_team(game)
    _spend_bench(game, Bench.SUBSTITUTION)
    announce(game, News.SUBSTITUTES, game.seat, move, 0)
    team.lasting[SUBSTITUTIONS[move, 0]] -= 1
    team.lasting[SUBSTITUTIONS[move, 1]] += 1
    if not team.switched:
        copy(team.lines, team.lasting)


@kernel
def start_switch(game: Record) -> None:
    _spend_bench(game, Bench.SWITCH)
    announce(game, News.SPENDS, game.seat, Bench.SWITCH, 0)
    game.choice = Choice.SWITCH


@kernel
def switch(game: Record, formation: int) -> None:
    """Any formation, until the turn ends (C18)."""
    set_lines(own_team(game), formation)
    own_team(game).switched = True
    announce(game, News.SWITCHES, game.seat, formation, 0)
    game.choice = Choice.NONE


@kernel
def keep(game: Record, depth: int) -> None:
    """Keep one of the top cards; the others stay on top in their order (C19)."""
    for place in range(game.pile_size - 1 - depth, game.pile_size - 1):
        game.pile[place], game.pile[place + 1] = game.pile[place + 1], game.pile[place]
    draw(game, game.seat, 1)
    announce(game, News.KEEPS, game.seat, 0, 0)
    game.choice = Choice.NONE


@kernel
def check_var(game: Record) -> None:
    """See the top cards, as far as drawing goes (C19).

    Whoever saw them before cannot tell which one is kept, and so loses track of them all, unless
    there is only one.
    """
    _spend_bench(game, Bench.VAR)
    announce(game, News.SPENDS, game.seat, Bench.VAR, 0)
    if game.drawable == 1:
        keep(game, 0)
    else:
        game.peeker, game.peeked = game.seat, min(VAR_CARDS, game.drawable)
        game.choice = Choice.VAR
