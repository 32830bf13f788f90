"""A driver that stops after one move, where an env goes on through every forced one."""

from touchline.envs.core.compiled import rules, transition
from touchline.envs.core.compiled.jit import Array


def apply_one(states: Array, action: int) -> None:
    rules.apply(states[0], action)
    transition.refresh_legal(states[0])
