"""A test that may be looked at after every deal: betting on the better agent.

Staking a share of one's wealth on each deal's lead is at best a fair game unless the agent is
better, so by Ville's inequality the wealth then ever reaches 1/alpha with chance at most alpha.
"""

import itertools
from typing import Literal, TypeAlias

import numpy as np

from touchline.arena.statistics.results import PairingResults

ERROR = 0.05
STAKES = 0.9 * 0.5 ** np.arange(10)
"""Each starts with an equal purse. Small stakes find small leads."""
Verdict: TypeAlias = Literal["better", "worse", "no worse", "level"]
Verdicts: TypeAlias = dict[tuple[int, int], Verdict | None]
"""What an agent is against a rival, or `None` while that is open."""


def _exceeds(pairing: PairingResults, agent: int, rival: int, share: float, error: float) -> bool:
    """Whether the agent is shown to win more than this `share` of the two's points."""
    own, other = pairing.points_of(agent), pairing.points_of(rival)
    leads = 2 * (own - share * (own + other)) / pairing.games
    log_wealth = np.log1p(STAKES[:, None] * leads) @ pairing.repeats
    return bool(np.logaddexp.reduce(log_wealth) >= np.log(len(STAKES) / error))


def verdicts(
    pairing: PairingResults, margin: float | None = None, one_sided: bool = False
) -> Verdicts:
    """For each two rivals, the earlier side first, with `ERROR` shared between the claims.

    With a `margin`, two are level once each is shown to score above 0.5 - margin against the other.
    If the test is `one_sided`, that need only be shown of the first, which is then no worse.
    """
    # Partners have the same points, so one of them stands for both.
    captains = dict.fromkeys(team[0] for team in pairing.teams)
    pairs = list(itertools.combinations(captains, 2))
    error = ERROR / (2 * len(pairs))

    def keeps_up(agent: int, rival: int) -> bool:
        return margin is not None and _exceeds(pairing, agent, rival, 0.5 - margin, error)

    def verdict(agent: int, rival: int) -> Verdict | None:
        if _exceeds(pairing, agent, rival, 0.5, error):
            return "better"
        if one_sided and keeps_up(agent, rival):
            return "no worse"
        if _exceeds(pairing, rival, agent, 0.5, error):
            return "worse"
        return "level" if keeps_up(agent, rival) and keeps_up(rival, agent) else None

    return {pair: verdict(*pair) for pair in pairs}
