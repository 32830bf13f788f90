"""Whole moves from a discrete policy: its likeliest disks, then their aims, then their powers.

The discrete form plays the best move's first action, and plans afresh at the next stage. The
continuous form plays the whole move as one vector.
"""

from touchline.agents.game_agents import SearchSettings
from touchline.agents.games.fito_football.planner.vectors import write_action
from touchline.agents.policy.move_scorer.seated import Seated
from touchline.agents.search.halving.candidates import add_blank
from touchline.agents.search.halving.priors import branch_by_policy
from touchline.envs.core.compiled import bits, rules, transition
from touchline.envs.core.compiled.jit import Record, State, kernel
from touchline.envs.core.compiled.memory import copy
from touchline.envs.core.compiled.transition import Command
from touchline.envs.fito_football.actions import ACTIONS
from touchline.envs.fito_football.state import Phase, Stage

_DISKS, _AIMS, _POWERS = 5, 4, 2
"""How many are tried at a stage that is still to come."""


@kernel
def _replay(move: Record, root: State, state: State) -> bool:
    """Take `state` from the root through the move so far. False if nothing more is to be chosen."""
    copy(state, root)
    state.continuous = False
    transition.refresh_legal(state)
    for made in range(move.length):
        action, stage = move.actions[made], state.stage
        write_action(state, action, move.vector)
        if action == ACTIONS.wait or not (
            stage == Stage.DISK or stage == Stage.AIM or stage == Stage.COLUMN
        ):
            return False
        rules.apply(state, action)
        transition.refresh_legal(state)
    return bool(root.continuous or move.length == 0 or bits.count(state.legal) > 1)


@kernel
def _width(state: State, move: Record, most: int) -> int:
    if state.phase == Phase.SET_UP:
        return 1
    if state.stage == Stage.DISK:
        return _DISKS
    return most if move.length == 0 else _POWERS if state.stage == Stage.POWER else _AIMS


@kernel
def add_moves(
    candidates: Record, root: State, settings: SearchSettings, policy: Seated, state: State
) -> None:
    """The first is the policy's own. `state` is overwritten."""
    add_blank(candidates)
    index = 0
    while index < candidates.count:
        move = candidates.moves[index]
        while _replay(move, root, state):
            width = _width(state, move, settings.candidates)
            branch_by_policy(candidates, move, state, policy, width, settings.max_gap)
        if root.continuous:
            move.actions[0], move.length = Command.VECTOR, 1
        index += 1
