"""A test that may be looked at after every deal: betting on the better agent.

Staking a share of one's wealth on each deal's margin is at best a fair game unless the agent is
better, so by Ville's inequality the wealth then ever reaches 1/alpha with chance at most alpha.
"""

import numpy as np

from touchline.arena.statistics.results import PairingResults

ERROR = 0.05
STAKES = 0.9 * 0.5 ** np.arange(10)
"""Each starts with an equal purse. Small stakes find small margins."""


def _is_better(pairing: PairingResults, agent: int, rival: int, error: float) -> bool:
    margins = (pairing.points_of(agent) - pairing.points_of(rival)) / pairing.games
    log_wealth = np.log1p(STAKES[:, None] * margins) @ pairing.repeats
    return bool(np.logaddexp.reduce(log_wealth) >= np.log(len(STAKES) / error))


def decided(pairing: PairingResults) -> bool:
    """Whether all rivals in the pairing are told apart, with `ERROR` shared between the claims."""
    # Partners have the same points, so one of them stands for both.
    captains = {team[0] for team in pairing.teams}
    pairs = [pair for pair in pairing.rivals() if captains.issuperset(pair)]
    error = ERROR / (2 * len(pairs))
    return all(
        _is_better(pairing, a, b, error) or _is_better(pairing, b, a, error) for a, b in pairs
    )
