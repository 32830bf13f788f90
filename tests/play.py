"""Helpers for tests that set up a position and play named moves."""

from touchline.testing.play import legal, legal_actions, play_randomly, random_action

__all__ = ["legal", "legal_actions", "play", "play_randomly", "random_action", "start", "view"]


def start(module, position=None, seed=0, **options):
    """An env of the entry module, reset to `position` or to a new game."""
    env = module.env(**options)
    env.reset(seed=seed, options=None if position is None else {"position": position})
    return env


def play(env, *moves):
    for move in moves:
        env.step(env.parse_action(move))
    return env


def view(env, agent=None):
    """The decoded observation of `agent`, or of the agent to act."""
    return env.decode(env.observe(agent or env.agent_selection))
