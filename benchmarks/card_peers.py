"""Other libraries' card games in uniformly random legal play, each set up to be fast.

A peer's forced moves count as decisions, although ours do not; its chance moves do not.
"""

import contextlib
import os
import random
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from touchline.benchmarks.ours import aec_loop

_CRAZY_EIGHTS = "crazy_eights(players=4,use_special_cards=True,reshuffle=True)"


def open_spiel_python(masks: bool, seed: int) -> Callable[[], int]:
    """The observation goes into a reused buffer, and so does the mask, if one is made."""
    import pyspiel
    from open_spiel.python.observation import make_observation

    game, uniform = pyspiel.load_game(_CRAZY_EIGHTS), random.Random(seed).random
    observe = make_observation(game).set_from
    # Bytes set one by one are faster than NumPy or `legal_actions_mask` for so few actions.
    blank = bytes(game.num_distinct_actions())
    mask = bytearray(blank)

    def run() -> int:
        made = 0
        for _ in range(10):
            state = game.new_initial_state()
            while (player := state.current_player()) != -4:  # PlayerId.TERMINAL, as a fast literal
                legal = state.legal_actions()
                if player >= 0:
                    observe(state, player)
                    made += 1
                    if masks:
                        mask[:] = blank
                        for action in legal:
                            mask[action] = 1
                state.apply_action(legal[int(uniform() * len(legal))])
        return made

    return run


def open_spiel_native(seed: int) -> Callable[[], int]:
    """Whole games in C++. Their decisions are counted beforehand, from the same seeds."""
    import pyspiel

    game, games = pyspiel.load_game(_CRAZY_EIGHTS), 300

    def play() -> Iterator[Any]:
        bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
        for number in range(games):
            state = game.new_initial_state()
            pyspiel.evaluate_bots(state, bots, (seed + number) % 2**31)
            yield state

    decisions = sum(move.player >= 0 for state in play() for move in state.full_history())

    def run() -> int:
        for _ in play():
            pass
        return decisions

    return run


def rlcard_uno(seed: int) -> Callable[[], int]:
    import rlcard

    env, uniform = rlcard.make("uno", {"seed": seed % 2**31}), random.Random(seed).random

    def run() -> int:
        made, (state, _) = 0, env.reset()
        while not env.is_over():
            legal = list(state["legal_actions"])
            state, _ = env.step(legal[int(uniform() * len(legal))])
            made += 1
        return made

    return run


def pettingzoo_classic(module: str, seed: int) -> Callable[[], int]:
    """The raw env, without the three wrappers that `env()` adds."""
    with warnings.catch_warnings(action="ignore"):
        classic = __import__(f"pettingzoo.classic.rlcard_envs.{module}", fromlist=["raw_env"])
    return aec_loop(classic.raw_env(), seed % 2**31)


@contextlib.contextmanager
def _on_one_core() -> Iterator[None]:
    """Threads that start in here stay on one core. Only Linux can do that."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def pgx_game(name: str, size: int, horizon: int, seed: int) -> Callable[[], int]:
    """One jitted loop deals a batch and steps it `horizon` times; finished games are not counted.

    That is faster than Pgx's `auto_reset`, which deals every game again at every step.
    """
    with _on_one_core():
        import jax
        import jax.numpy as jnp
        import pgx

        jax.config.update("jax_platforms", "cpu")
        env = pgx.make(name)

        def decide(_: int, carry: tuple[Any, Any, Any]) -> tuple[Any, Any, Any]:
            state, key, made = carry
            key, choosing, stepping = jax.random.split(key, 3)
            # One number a game is cheaper than `categorical`, which draws one an action.
            below = jnp.cumsum(state.legal_action_mask, axis=1)
            actions = (below <= jax.random.uniform(choosing, (size, 1)) * below[:, -1:]).sum(axis=1)
            after = jax.vmap(env.step)(state, actions, jax.random.split(stepping, size))
            return after, key, made + (~state.terminated).sum()

        def play(key: Any) -> Any:
            key, dealing = jax.random.split(key)
            state = jax.vmap(env.init)(jax.random.split(dealing, size))
            return jax.lax.fori_loop(0, horizon, decide, (state, key, 0))

        jitted = jax.jit(play)
        _, key, _ = jax.block_until_ready(jitted(jax.random.key(seed % 2**31)))

    def run() -> int:
        nonlocal key
        _, key, made = jax.block_until_ready(jitted(key))
        return int(made)

    return run
