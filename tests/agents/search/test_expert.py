"""`expert` at every table: legal play, no peeking, mixed moves, and strength."""

import shutil
from collections import Counter

import numpy as np
import pytest

from tests.tables import heuristic_tables
from tests.toy import high_card
from touchline.agents import Views, load_agent
from touchline.agents.policy import Policy
from touchline.agents.policy.pretrained import pretrained_path
from touchline.agents.search.agent import Search, make_search
from touchline.arena.match import Match
from touchline.envs import card_battler_v0, fito_football_v0
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import OptionError
from touchline.envs.fito_football.state import Stage
from touchline.play.rooms.lobby import Lobby
from touchline.testing.moments import key_moments, moments, records_of

pytestmark = pytest.mark.slow


@heuristic_tables
def test_it_plays_legally_and_alike_in_games_that_differ_only_in_what_it_cannot_see(table):
    expert, prior = (load_agent(f"expert,simulations={n}", table.game) for n in (48, 1))
    own_ideas = 0
    for seed, env in enumerate(moments(table)):
        views, twin = Views.of(env, seed), env.determinize(env.agent_selection, seed)
        assert twin.records.tobytes() != env.records.tobytes()
        (action,) = expert(views)
        assert np.array_equal(action, expert(Views.of(twin, seed))[0])
        assert (np.abs(action) <= 1).all() if table.game.vector else views.action_mask[0, action]
        own_ideas += not np.array_equal(action, prior(views)[0])
    assert own_ideas >= 1  # or this would have tested only the prior


@heuristic_tables
def test_a_choice_does_not_depend_on_the_rest_of_the_batch(table):
    game, envs = table.game, key_moments(table)
    expert, rows = load_agent("expert,simulations=16", game), np.arange(len(envs))
    seeds = np.concatenate([Views.of(env, n).seeds for n, env in enumerate(envs)])
    together = expert(Views(game, records_of(envs), rows, seeds))
    assert np.array_equal(together, [expert(Views.of(env, n))[0] for n, env in enumerate(envs)])


@pytest.mark.parametrize("phase", ["place save", "kick"])
def test_it_mixes_the_sides_of_a_shootout(phase):
    env = card_battler_v0.env()
    env.reset(seed=0, options={"position": {"period": "shootout", "phase": phase}})
    expert = load_agent("expert,simulations=24", env.game)
    sides = Counter(expert(Views.of(env, seed))[0] for seed in range(600))
    assert len(sides) == 3
    assert max(sides.values()) < 0.4 * sides.total()


def test_it_does_not_know_where_the_save_lies():
    env, expert = card_battler_v0.env(), load_agent("expert", card_battler_v0.env().game)

    def kicks(save):
        position = {"period": "shootout", "phase": "kick", "save": save}
        env.reset(seed=0, options={"position": position})
        return [expert(Views.of(env, seed))[0] for seed in range(20)]

    assert kicks("left") == kicks("right")


@pytest.mark.parametrize(
    ("name", "simulations", "games"), [("champion", 60, 160), ("fito_football", 100, 60)]
)
def test_a_small_budget_beats_the_network_that_it_searches_with(name, simulations, games):
    match = Match(name, [f"expert,simulations={simulations}", "pretrained"], seed=5000)
    assert match.play(games).tallies[0].interval()[0] > 0.5


def test_it_beats_the_heuristic_with_continuous_actions():
    game = fito_football_v0.GAME.with_options(actions="continuous")
    match = Match(game, ["expert,simulations=60", "heuristic"], seed=5000)
    assert match.play(20).tallies[0].score > 0.9


def test_its_vector_does_what_its_discrete_actions_do():
    """With one simulation and no noise, both forms play the policy's own move."""
    forms = [fito_football_v0.env(actions=form, noise=0) for form in ("discrete", "continuous")]
    discrete, continuous = forms
    policy = load_agent("pretrained_v1,any_options=true,temperature=0", discrete.game)
    prior, stages = make_search(continuous.game, policy, policy, policy, simulations=1), set()
    discrete.reset(seed=1)
    for _ in range(150):
        continuous.reset(seed=0, options={"position": discrete.position()})
        discrete.reset(seed=0, options={"position": discrete.position()})
        continuous.step(prior(Views.of(continuous, 0))[0])
        while True:
            stages.add(stage := int(discrete.records["stage"][0]))
            action = policy(Views.of(discrete, 0))[0]
            discrete.step(action)
            if stage not in (Stage.DISK, Stage.AIM) or discrete.action_name(action) == "wait":
                break
        for axis in "xy":
            places = [env.records["scene"][axis] for env in forms]
            assert np.allclose(*places, atol=0.1)
    assert stages >= {Stage.FORMATION, Stage.DISK, Stage.PLACE, Stage.AIM, Stage.POWER}


def test_a_deck_that_the_newest_network_cannot_read_gets_the_one_before():
    champion = find_game("champion")
    deck = champion.with_options().config.model_dump()["deck"]
    game = champion.with_options(deck=deck | {"teams": dict([*deck["teams"].items()][:4])})
    names = Match(game, ["expert", "pretrained,any_options=true"]).names
    assert names == ("expert_v0", "pretrained_v1,any_options=true")
    with pytest.raises(OptionError, match=r"expert has no network .* does not fit this table"):
        load_agent("expert_v1", game)


def test_a_folder_of_that_name_does_not_change_what_it_means(tmp_path, monkeypatch):
    game, folder = card_battler_v0.GAME.with_options(), tmp_path / "expert"
    monkeypatch.chdir(tmp_path)
    folder.mkdir()
    shutil.copy(pretrained_path(game), folder / "policy.npz")
    assert isinstance(load_agent("./expert", game), Policy)
    assert isinstance(load_agent("expert", game), Search)
    lobby = Lobby([game])
    assert isinstance(lobby.load("expert", game), Search)
    lobby.offer("mine", "./expert")
    assert isinstance(lobby.load("mine", game), Policy)
    with pytest.raises(OptionError, match="is taken"):
        lobby.offer("Expert", "random")


def test_it_is_refused_where_there_is_no_network_or_the_table_is_another():
    with pytest.raises(OptionError, match="expert has no network to search with: high_card_v0"):
        load_agent("expert", high_card.GAME.with_options())
    four = card_battler_v0.env(players=4)
    four.reset(seed=0)
    with pytest.raises(OptionError, match="loaded for card_battler_v0 at 2 seats"):
        load_agent("expert", card_battler_v0.GAME.with_options())(Views.of(four))
    with pytest.raises(OptionError, match="belief must be"):
        load_agent("expert,belief=maybe", four.game)
