"""High Card, version 1: whoever plays the lowest card wins, and there is a heuristic."""

from tests.toy import high_card, lowest_first
from tests.toy.high_card import ACTIONS, RECORD, Ending, HighCard
from touchline.agents.game_agents import GameAgents
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import kernel
from touchline.envs.core.compiled.record import finish
from touchline.envs.core.compiled.rules import Rules
from touchline.envs.core.entry_points import EntryPoints


@kernel
def apply(state, action):
    high_card.play(state, action - ACTIONS.play)
    if state.hand[state.seat] == 0:
        best = 0
        for seat in range(state.seats):
            best = seat if bits.lowest(state.pile[seat]) < bits.lowest(state.pile[best]) else best
        finish(state, 1 << best, Ending.HANDS_EMPTY)


class HighCardV1(HighCard):
    version, summary = 1, "The lowest card wins."
    rules = Rules(
        "high_card_v1",
        RECORD,
        high_card.reset,
        high_card.legal_actions,
        apply,
        high_card.observe,
        high_card.determinize,
    )
    agents = "tests.toy.high_card_v1:AGENTS"


AGENTS = GameAgents(heuristic=lowest_first)
GAME = HighCardV1
env, batch = EntryPoints(GAME).env, EntryPoints(GAME).batch
