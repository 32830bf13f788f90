"""The policies that ship in the package."""

import statistics
import tomllib
from collections import Counter

import pytest

from tests.games import NAMES
from touchline.agents import Views, load_agent
from touchline.agents.policy import read_origin
from touchline.agents.policy.pretrained import pretrained_path
from touchline.agents.running.rotation import Rotation
from touchline.arena.match import Match
from touchline.envs import card_battler_v0
from touchline.envs.catalog import find_game
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.errors import OptionError

pytestmark = pytest.mark.slow

ENOUGH_GAMES = {"card_battler": 1000, "champion": 2000, "booked": 200, "fito_football": 100}


@pytest.mark.parametrize("name", NAMES)
def test_it_came_from_our_own_command_and_beats_the_heuristic(name):
    game = find_game(name).with_options()
    origin = read_origin(pretrained_path(game))
    assert origin.command.startswith(f"touchline train {name} --minutes")
    tally = Match(game, ["pretrained_v0", "heuristic"]).play(ENOUGH_GAMES[name]).tallies[0]
    assert tally.interval()[0] > 0.5


TABLES = [(name, seats) for name in NAMES for seats in find_game(name).table_sizes]


def table(name, seats, **options):
    kind = find_game(name)
    return kind.with_options(**options, **{"players": seats} if kind.table_sizes[1:] else {})


@pytest.mark.parametrize(("name", "seats"), TABLES)
def test_version_1_leads_a_field_of_heuristics_and_says_how_it_was_made(name, seats):
    game = table(name, seats)
    origin, sides = read_origin(pretrained_path(game, 1)), game.config.sides
    assert origin.command.startswith(f"touchline train {name} ")
    assert origin.command.endswith(f"--seed {origin.seed}")
    assert origin.cpu_seconds > 0
    field = Match(game, ["pretrained_v1"] + ["heuristic"] * (sides - 1))
    assert field.play(ENOUGH_GAMES[name] // 2).tallies[0].interval()[0] > 1 / sides


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", NAMES)
def test_each_version_beats_the_one_before(name, version):
    match = Match(table(name, 2), [f"pretrained_v{version}", f"pretrained_v{version - 1}"])
    assert match.play(2 * ENOUGH_GAMES[name]).tallies[0].interval()[0] > 0.5


@pytest.mark.parametrize(("name", "seats"), TABLES)
def test_version_2_is_what_its_plan_file_asks_for(name, seats):
    game = table(name, seats)
    path = pretrained_path(game, 2)
    plan = tomllib.loads((path.parents[1] / f"plans/{seats}_seats.toml").read_text("utf-8"))
    origin = read_origin(path)
    assert f" --plan agents/games/{name}/plans/{seats}_seats.toml " in origin.command
    assert (origin.seed, origin.options.get("players", 2)) == (plan["seed"], seats)
    assert plan["steps"] <= origin.steps < 1.02 * plan["steps"]
    assert load_agent("pretrained", game).features.endswith("+entities")


@pytest.mark.parametrize("name", ["champion", "booked"])
def test_version_2_does_not_stall_against_itself(name):
    game = table(name, 2, max_steps=3000)
    agent = load_agent("pretrained_v2,any_options=true", game)
    runner = Rotation((0,), 300, seed=0).dealt(game, {0: agent})
    runner.run()
    assert (runner.states["status"] == Status.FINISHED).mean() > 0.98


@pytest.mark.parametrize("version", [1, 2])
def test_it_has_no_favourite_side_in_a_shootout(version):
    game = table("card_battler", 2, tiebreak="shootout")
    agent, moves = load_agent(f"pretrained_v{version},any_options=true", game), []

    def noting(views):
        actions = agent(views)
        moves.extend(game.action_names[action] for action in actions)
        return actions

    Match(game, [noting, noting]).play(600)
    for verb in ("kick", "save"):
        sides = Counter(move for move in moves if move.startswith(f"{verb} "))
        assert sides.total() > 300
        assert max(sides.values()) < 0.4 * sides.total()


def test_version_1_plays_under_no_feuds_and_finishes_its_games():
    game = table("booked", 2, no_feuds=True)
    runner = Rotation((0,), 200, seed=0).dealt(game, {0: load_agent("pretrained_v1", game)})
    runner.run()
    assert (runner.states["status"] == Status.FINISHED).all()


def test_the_value_head_tells_a_won_match_from_a_lost_one():
    env, values = card_battler_v0.env(), []
    policy = load_agent("pretrained_v1", env.game)
    for goals in (3, 0), (0, 3):
        position = {"period": "second half", "teams": [{"goals": number} for number in goals]}
        env.reset(seed=0, options={"position": position})
        values.extend(policy.values(Views.of(env)))
    assert values[0] > 0 > values[1]


def test_other_options_are_refused_with_the_cause_unless_asked_for():
    game = find_game("champion").with_options(players=3)
    with pytest.raises(OptionError, match="pretrained_v0 was trained for players=2, not 3"):
        load_agent("pretrained_v0", game)
    result = Match(game, ["pretrained_v0,any_options=true", "random", "random"]).play(30)
    assert result.tallies[0].score > 0.8


def test_a_deck_with_its_teams_in_another_order_is_another_game():
    champion = find_game("champion")
    deck = champion.with_options().config.model_dump()["deck"]
    reordered = champion.with_options(deck=deck | {"teams": dict(reversed(deck["teams"].items()))})
    with pytest.raises(OptionError, match=r"deck\.teams in another order"):
        load_agent("pretrained_v0", reordered)


def test_small_seeds_draw_from_the_whole_policy():
    env = card_battler_v0.env()
    env.reset(seed=0)

    def choices(agent):
        act = load_agent(agent, env.game)
        return [act(Views.of(env, seed))[0] for seed in range(100)]

    likeliest = choices("pretrained_v0,temperature=0")[0]
    assert statistics.mode(choices("pretrained_v0")) == likeliest
    assert len(set(choices("pretrained_v0,temperature=1000"))) == env.last()[0]["action_mask"].sum()
