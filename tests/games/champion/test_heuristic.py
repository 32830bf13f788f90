"""Choices that any Champion player would make, and the estimate that search relies on."""

import numpy as np
import pytest

from tests.games.champion.helpers import table
from tests.games.champion.listing import LARGEST
from tests.play import legal, start
from touchline.agents import Views, load_agent
from touchline.agents.game_agents import with_heuristic
from touchline.agents.running import heuristic as heuristics
from touchline.agents.running.runner import Runner
from touchline.envs import champion_v0
from touchline.envs.champion.state import Phase

pytestmark = pytest.mark.slow

TOP = "Rams red 10"
LIONS = ["Lions red 1", "Lions yellow 4", "Lions green 7", "Lions blue 10", "Lions purple 3"]
SHARKS = ["Sharks red 2", "Sharks yellow 5", "Sharks green 8", "Sharks blue 1", "Sharks purple 4"]
PLAIN_PILES = [["purple Referee"], ["purple Agent"]]


def choice(env):
    return env.action_name(int(load_agent("heuristic", env.game)(Views.of(env, 0))[0]))


def turn(env):
    """Let the heuristic play until another seat decides or a round is won; returns its moves."""
    agent, wins, moves = env.agent_selection, env.position()["wins"], []
    while env.agent_selection == agent and env.position()["wins"] == wins:
        moves.append(choice(env))
        env.step(env.parse_action(moves[-1]))
    return moves


@pytest.mark.parametrize(
    "cards",
    [
        "Owls red 9, Owls yellow 2, Owls green 5, Bears red 5, Bears blue 4",
        "Owls red 9, Owls purple 1, Lions red 1",
        "red Agent, blue Agent, Owls green 5, Lions yellow 4",
        "blue Cup, green Cup",
        "Lions red 1, Lions green 7",
    ],
)
def test_it_goes_out_when_it_can(cards):
    env = table(cards, top=TOP, piles=[["Owls blue 8"], ["Lions purple 3"]])
    turn(env)
    assert env.position()["wins"] == [1, 0]


@pytest.mark.parametrize(
    ("cards", "piles"),
    [
        ("Lions purple 3, red Goooal, Owls red 9", PLAIN_PILES),
        ("red Goooal, Owls red 9", [["Owls blue 8"], ["Lions purple 3"]]),
    ],
)
def test_it_completes_its_team_from_its_hand_or_from_a_pile(cards, piles):
    env = table(cards, top=TOP, placed=[LIONS[:4]], piles=piles)
    turn(env)
    assert env.position()["placed"][0] == LIONS


def test_it_takes_the_player_that_would_complete_the_next_team():
    piles = [["Bears blue 4"], [SHARKS[4]]]
    env = table("Owls red 9, Hawks green 4", top=TOP, placed=[[], SHARKS[:4]], piles=piles)
    assert choice(env) == "draw B"


def test_it_saves_what_needs_no_match_and_discards_no_own_player():
    env = table("Lions red 1, red Cup, Owls red 9, Owls purple 1", top=TOP, piles=PLAIN_PILES)
    assert turn(env) == ["play Owls red 9", "play Owls purple 1", "end turn"]


def test_without_a_match_it_draws_the_back_that_fits():
    env = table("Owls green 5", top=TOP, piles=[["Bears blue 4"], ["Rams blue 9"]])
    assert turn(env) == ["draw B", "play Rams blue 9"]


@pytest.mark.parametrize(
    ("answers", "best"),
    [("blue Goooal, blue Goalkeeper", "blue Goooal"), ("blue Goalkeeper", "blue Goalkeeper")],
)
def test_it_hands_a_goooal_on_and_spends_a_cup_last(answers, best):
    cards = f"{answers}, blue Cup, Owls red 9"
    assert choice(table(cards, top="red Goooal", phase="answer_goooal", debt=3)) == f"play {best}"


def test_it_gives_a_stray_card_to_the_seat_about_to_go_out():
    cards = "red Agent, Lions green 7, Owls green 5, Owls blue 8, Eagles yellow 6, Bears blue 4"
    env = table(cards, None, "blue Goalkeeper", top="red Cup", piles=PLAIN_PILES)
    assert turn(env) == ["play red Agent", "offer left 2 face down", "give Bears blue 4"]


def test_it_plays_legally_from_a_hand_of_nearly_the_whole_deck():
    others = [["red Cup"], ["blue Cup"], ["green Cup"], ["purple Cup"], ["orange Cup"]]
    position = {"hands": [["red Agent"], *others], "top": "yellow Cup", "rest": 0}
    env = start(champion_v0, position, **LARGEST)
    for _ in range(60):
        move = choice(env)
        assert move in legal(env)
        env.step(env.parse_action(move))


def _estimate_all(games, scores):
    for index in range(len(games)):
        for seat in range(games[index].seats):
            scores[index, seat] = heuristics.estimate(games[index], seat)


estimate_all = with_heuristic(champion_v0.GAME, _estimate_all)


def estimates(records):
    scores = np.zeros((len(records), records["seats"][0]))
    estimate_all(records, scores)
    return scores


def outlook(**position):
    return estimates(table(None, None, top=TOP, **position).records)[0, 0]


def test_the_estimate_rises_with_each_placed_player_and_more_with_a_win():
    rising = [outlook(placed=[LIONS[:count]]) for count in range(5)]
    rising += [outlook(wins=[wins, 0]) for wins in (1, 2, 3)]
    assert (np.diff(rising) > 0).all()
    assert rising[0] == pytest.approx(0.5, abs=0.03)


def test_the_estimate_ignores_placed_players_that_go_back_to_the_deck():
    assert outlook(wins=[0, 1], placed=[LIONS[:4], SHARKS]) == outlook(wins=[0, 1])


@pytest.mark.parametrize("players", [2, 5])
def test_the_estimate_at_a_new_deal_is_near_the_score_in_self_play(players):
    game, count, seen = champion_v0.env(players=players).game, 1000, []
    heuristic = load_agent("heuristic", game)

    def watched(views):
        rows = np.flatnonzero(~runner.over)
        rows = rows[runner.states["phase"][rows] == Phase.TURN_UP]
        if len(rows):
            seen.append((rows, estimates(runner.states[rows])))
        return heuristic(views)

    runner, seeds = Runner(game, [watched], count), np.arange(count, dtype=np.uint64)
    runner.seed(seeds, seeds)
    runner.deal(slice(None), 0)
    runner.run()
    rows, expected = (np.concatenate(parts) for parts in zip(*seen, strict=True))
    won = runner.states["winners"][rows, None] >> np.arange(players) & 1
    assert np.allclose(expected.sum(axis=1), 1)
    for low in (0, 1 / 3, 2 / 3):
        band = (low <= expected) & (expected < low + 1 / 3)
        assert won[band].mean() == pytest.approx(expected[band].mean(), abs=0.06)
