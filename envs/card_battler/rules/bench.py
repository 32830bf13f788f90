"""Substitution, Formation Switch and VAR Goal Check (C18, C19)."""

from touchline.envs.card_battler.cards import SUBSTITUTIONS, VAR_CARDS, Bench
from touchline.envs.card_battler.rules.piles import draw
from touchline.envs.card_battler.rules.seating import own_team
from touchline.envs.card_battler.rules.turn import set_lines
from touchline.envs.card_battler.state import Choice, News
from touchline.envs.core.compiled.jit import State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import copy
from touchline.envs.core.compiled.record import announce


@inline_kernel
def _spend_bench(state: State, card: int) -> None:
    """A bench card counts as playing (C3)."""
    own_team(state).bench[card] -= 1
    state.played = True


@kernel
def substitute(state: State, move: int) -> None:
    """Move a player in the lasting formation (C18)."""
    team = own_team(state)
    _spend_bench(state, Bench.SUBSTITUTION)
    announce(state, News.SUBSTITUTES, state.seat, move, 0)
    team.lasting[SUBSTITUTIONS[move, 0]] -= 1
    team.lasting[SUBSTITUTIONS[move, 1]] += 1
    if not team.switched:
        copy(team.lines, team.lasting)


@kernel
def start_switch(state: State) -> None:
    _spend_bench(state, Bench.SWITCH)
    announce(state, News.SPENDS, state.seat, Bench.SWITCH, 0)
    state.choice = Choice.SWITCH


@kernel
def switch(state: State, formation: int) -> None:
    """Any formation, until the turn ends (C18)."""
    set_lines(own_team(state), formation)
    own_team(state).switched = True
    announce(state, News.SWITCHES, state.seat, formation, 0)
    state.choice = Choice.NONE


@kernel
def keep(state: State, depth: int) -> None:
    """Keep one of the top cards; the others stay on top in their order (C19)."""
    for place in range(state.pile_size - 1 - depth, state.pile_size - 1):
        state.pile[place], state.pile[place + 1] = state.pile[place + 1], state.pile[place]
    draw(state, state.seat, 1)
    announce(state, News.KEEPS, state.seat, 0, 0)
    state.choice = Choice.NONE


@kernel
def check_var(state: State) -> None:
    """See the top cards, as far as drawing goes (C19).

    Whoever saw them before cannot tell which one is kept, and so loses track of them all, unless
    there is only one.
    """
    _spend_bench(state, Bench.VAR)
    announce(state, News.SPENDS, state.seat, Bench.VAR, 0)
    if state.drawable == 1:
        keep(state, 0)
    else:
        state.peeker, state.peeked = state.seat, min(VAR_CARDS, state.drawable)
        state.choice = Choice.VAR
