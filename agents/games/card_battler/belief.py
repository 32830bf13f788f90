"""Card Battler: a hidden hand, beside what its holder has lately done and let happen.

Nothing here tells where the Save lies in a shoot-out, so each place stays as likely as the next.
"""

from touchline.agents.policy.feature_sets import copy_values, feature_record
from touchline.agents.search.beliefs import count_events, event
from touchline.envs.card_battler.cards import COPIES, KINDS, LINE_OF, LINES, VALUE, VALUED_KINDS
from touchline.envs.card_battler.state import News, Period, Phase
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.memory import as_record
from touchline.envs.core.compiled.record import NEWS_KEPT

FEATURES = feature_record(
    "held known partner four_seats active conceded lead drawable last_turn launched faced",
    cards=KINDS,
    holds=KINDS,
    unspent=KINDS,
    values=LINES,
    formation=LINES,
    signal=3,
    phase=len(Phase),
    period=len(Period),
    own_events=len(News) + 1,
    other_events=len(News) + 1,
)
"""`launched` is the value of the latest attack by the holder's side, and `faced` against it."""


@kernel
def _write_attacks(state: State, side: int, out: Record) -> None:
    for age in range(NEWS_KEPT - 1, -1, -1):
        kind, seat, value, _ = event(state, age)
        if kind == News.LAUNCHES and seat & 1 == side:
            out.launched = value
        elif kind == News.LAUNCHES:
            out.faced = value


def write(state: State, holder: int, features: Array) -> None:
    out, hand, side = as_record(features, FEATURES), state.hands[holder], holder & 1
    team = state.teams[side]
    for card in range(KINDS):
        out.cards[card], out.holds[card] = hand.cards[card], hand.cards[card] > 0
        out.unspent[card] = COPIES[card] - state.spent[card]
        out.known += state.known[state.seat, holder, card]
    for card in range(VALUED_KINDS):
        out.values[LINE_OF[card]] += hand.cards[card] * VALUE[card]
    out.held, out.partner, out.four_seats = hand.held, state.seat & 1 == side, state.seats == 4
    out.active, out.conceded = state.active == side, state.conceded == side
    out.lead = min(max(team.goals - state.teams[side ^ 1].goals, -3), 3)
    out.drawable, out.last_turn = state.drawable, state.last_turn
    out.phase[state.phase] = out.period[state.period] = 1
    copy_values(out.formation, team.lines)
    copy_values(out.signal, team.signal)
    _write_attacks(state, side, out)
    count_events(state, holder, out.own_events, out.other_events)
