"""The driver that turns observations into facts."""

from touchline.agents.network import feature_sets
from touchline.envs.core.compiled.jit import Array


def write_facts(
    blank: Array, observation: Array, legal: Array, ends: Array, views: Array, moves: Array
) -> None:
    """The legal actions of row `i` are those of `legal` up to `ends[i]`."""
    start = 0
    for row in range(len(observation)):
        end = ends[row]
        feature_sets.write(
            blank[0], observation[row], legal[start:end], views[row], moves[start:end]
        )
        start = end
