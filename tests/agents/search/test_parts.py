"""Priors, evaluators and beliefs plug in, compiled or in Python, and it is one search."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from tests.games.card_battler import helpers as card_battler
from tests.samples import SAMPLES
from tests.toy import high_card
from touchline.agents import Views, load_agent
from touchline.agents.policy import Origin, load_policy
from touchline.agents.policy.pretrained import pretrained_path
from touchline.agents.policy.torch_module import TorchNetwork, TorchPolicy
from touchline.agents.search.agent import make_search
from touchline.agents.search.policies import shipped_belief
from touchline.agents.training.plan import make_plan
from touchline.arena import Match
from touchline.envs import card_battler_v0, champion_v0, fito_football_v0
from touchline.envs.core.batch import Batch
from touchline.envs.core.errors import ActionError, OptionError

GAME, TOY = card_battler_v0.GAME.with_options(), high_card.GAME.with_options()


def decisions(game, count=200, steps=30):
    batch = Batch(game, count, seed=0)
    batch.reset()
    for _ in range(steps):
        batch.step(batch.sample())
    return Views.of(batch, 0)


def policy_of(game):
    return load_policy(pretrained_path(game, 1), game)


@pytest.mark.parametrize(("players", "simulations"), [(2, 150), (4, 40)])
def test_parts_in_python_choose_as_the_compiled_ones_do(players, simulations):
    """With the larger budget, a round has more playouts than can go on side by side."""
    game = GAME.with_options(players=players)
    policy, belief, views = policy_of(game), shipped_belief(GAME), decisions(game)
    compiled = make_search(game, policy, policy, policy, belief, simulations=simulations)
    parts = policy.all_logits, lambda views: policy(views), policy.values, lambda d: belief(d)
    batched = make_search(game, *parts, simulations=simulations)
    assert compiled.parts.are_compiled(game)
    assert not batched.parts.are_compiled(game)
    assert np.array_equal(compiled(views), batched(views))
    assert (compiled(views) != load_agent("expert,simulations=1", game)(views)).sum() > 5


@pytest.mark.parametrize("players", [2, 4])
def test_opponents_play_the_other_sides_in_a_kernel_as_in_python(players):
    game = GAME.with_options(players=players)
    policy, views, asked = policy_of(game), decisions(game), set()
    views, greedy = views[views.seat == 0], policy.with_temperature(0)

    def opponent(leaves):
        asked.update(leaves.seat.tolist())
        return greedy(leaves)

    settings = {"simulations": 40, "max_gap": 40, "prior_weight": 0.03}  # for sharpened logits
    compiled, batched, plain = (
        make_search(game, policy, policy, policy, opponents=one, **settings)(views)
        for one in (greedy, opponent, None)
    )
    assert asked == set(range(1, players, 2))
    assert np.array_equal(compiled, batched)
    assert (compiled != plain).any()


def test_with_an_estimate_at_the_leaves_they_agree_too():
    compiled, views = load_agent("pretrained_v0,simulations=20", GAME), decisions(GAME)
    policy = compiled.parts.prior
    batched = make_search(GAME, policy.all_logits, lambda views: policy(views), simulations=20)
    assert compiled.parts.value is None  # format 1 has no value head
    assert np.array_equal(compiled(views), batched(views))


def test_threads_share_a_search_and_earlier_decisions_change_nothing():
    shared, views = load_agent("expert,simulations=20", GAME), decisions(GAME)
    fresh = load_agent("expert,simulations=20", GAME)(views)
    with ThreadPoolExecutor(3) as pool:
        assert all(np.array_equal(one, fresh) for one in pool.map(shared, [views] * 6))


def test_a_part_gets_many_leaves_at_once():
    sizes = []

    def value(views):
        sizes.append(len(views))
        return np.zeros(len(views))

    make_search(GAME, value=value, simulations=64, depth=0)(decisions(GAME, 32))
    assert len(sizes) <= 8  # one call a round
    assert 1000 < sum(sizes) <= 32 * 64


def test_one_simulation_is_a_draw_from_the_prior():
    views, chances = decisions(TOY, 3000, 0), np.array([0.6, 0.3, 0.1])

    def prior(views):
        logits = np.full(views.action_mask.shape, -np.inf)
        logits[views.action_mask == 1] = np.tile(np.log(chances), len(views))
        return logits

    actions = make_search(TOY, prior, simulations=1)(views)
    ranks = views.action_mask.cumsum(axis=1)[np.arange(len(views)), actions] - 1
    assert np.bincount(ranks) / len(views) == pytest.approx(chances, abs=0.03)
    likeliest = make_search(TOY, prior, temperature=0, simulations=1)(views)
    assert np.array_equal(likeliest, views.action_mask.argmax(axis=1))


def last_attack():
    """Only the Catenaccio stops it, and saves the match."""
    bare, hand = {"formation": "2-1-2", "bench": []}, [card_battler.CATENACCIO]
    duel = {"phase": "defend", "duel": {"attack": [card_battler.SCREAMER]}}
    final = {"period": "second half", "last_turn": True}
    return card_battler.table([], hand, home=bare, away={**bare, "goals": 1}, **duel, **final)


@pytest.mark.parametrize(
    ("settings", "move"),
    [
        ({}, "play Catenaccio"),
        ({"prior_weight": 100}, "concede"),
        ({"max_gap": 5}, "concede"),
        ({"candidates": 1}, "concede"),
    ],
)
def test_evidence_overturns_the_prior_as_far_as_the_settings_allow(settings, move):
    env = last_attack()

    def defeatist(views):
        return np.tile(10.0 * (np.array(env.game.action_names) == "concede"), (len(views), 1))

    settings = {"max_gap": 40, "prior_weight": 0.03} | settings
    search = make_search(env.game, defeatist, temperature=0, simulations=40, **settings)
    assert env.action_name(search(Views.of(env, 0))[0]) == move


def test_the_deals_follow_the_belief():
    seen = []

    def holds_the_highest(deals):
        others = deals.observe(1)[:, high_card.CARDS - 1]
        return np.where(others, 0, -np.inf)

    def playouts(views):
        seen.extend(views.observation[(views.seat == 1) & views.first, high_card.CARDS - 1])
        return views.action_mask.argmax(axis=1)

    views = decisions(TOY, 200, 0)
    possible = 1 - views.observation[:, high_card.CARDS - 1].mean()
    make_search(TOY, playouts=playouts, simulations=30)(views)
    uniform, seen[:] = np.mean(seen), []
    make_search(TOY, None, playouts, None, holds_the_highest, simulations=30, particles=64)(views)
    assert uniform < 0.2
    assert np.mean(seen) == pytest.approx(possible, abs=0.02)


def test_random_playouts_are_compiled_and_are_not_the_heuristics():
    views = decisions(GAME, 60)
    names = ("random", "heuristic")
    searches = [make_search(GAME, playouts=load_agent(n, GAME), simulations=100) for n in names]
    assert all(search.parts.are_compiled(GAME) for search in searches)
    assert np.array_equal(searches[1](views), load_agent("search,simulations=100", GAME)(views))
    assert not np.array_equal(searches[0](views), searches[1](views))


@pytest.mark.parametrize("network", ["Flat", "Recurrent"])
@pytest.mark.parametrize("game", [GAME, fito_football_v0.GAME.with_options(actions="continuous")])
def test_a_torch_policy_file_searches(network, game, tmp_path):
    name, views = f"tests.agents.training.networks:{network}", decisions(game, 40)
    policy = TorchPolicy(TorchNetwork(game, name), sharpness=1.0)
    policy.save(tmp_path / "own.npz", Origin.of(game, "", 0))
    spec = f"{tmp_path / 'own.npz'},network={name},temperature=0"
    plain, once, searching = (
        load_agent(spec + more, game)(views) for more in ("", ",simulations=1", ",simulations=60")
    )
    assert np.array_equal(once, plain)
    assert not np.array_equal(searching, plain)
    assert game.vector or views.action_mask[np.arange(len(views)), searching].all()


def test_search_makes_an_untrained_torch_network_stronger(tmp_path):
    name, path = "tests.agents.training.networks:Flat", tmp_path / "own.npz"
    torch.manual_seed(0)
    TorchPolicy(TorchNetwork(GAME, name), sharpness=1.0).save(path, Origin.of(GAME, "", 0))
    agents = [f"{path},network={name},simulations=32", f"{path},network={name}"]
    assert Match(GAME, agents).play(60).tallies[0].interval()[0] > 0.5


def test_training_refuses_to_start_from_a_search(tmp_path):
    name, path = "tests.agents.training.networks:Flat", tmp_path / "own.npz"
    TorchPolicy(TorchNetwork(GAME, name), sharpness=1.0).save(path, Origin.of(GAME, "", 0))
    for init, network in [(f"{path},network={name},simulations=8", name), ("expert", None)]:
        with pytest.raises(OptionError, match="init must be a policy without search"):
            make_plan(GAME, steps=1, init=init, network=network)


def test_a_policy_file_takes_its_settings_from_its_kind():
    old, new = (load_agent(f"{n},simulations=7", GAME) for n in ("pretrained_v0", "pretrained_v1"))
    search, expert = (load_agent(f"{n},simulations=7", GAME) for n in ("search", "expert"))
    assert new.settings == expert.settings._replace(outcome_share=0.5)
    assert load_agent("pretrained_v2,simulations=7", GAME).settings == expert.settings
    assert new.parts.belief is None
    assert (old.settings.depth, old.settings.min_lead) == (search.settings.depth, 0)
    by_path = load_agent(f"{pretrained_path(GAME, 1)},simulations=7", GAME)
    assert by_path.settings == new.settings


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"prior": lambda views: np.zeros(3)}, r"prior must return the shape \(5, \d+\), not \(3,"),
        (
            {"prior": lambda views: views.action_mask * np.nan},
            "prior returned numbers that are not",
        ),
        ({"value": lambda views: "high"}, "value must return numbers, not 'high'"),
        ({"value": lambda views: np.full(len(views), -np.inf)}, "value returned numbers that are"),
        ({"belief": lambda deals: None}, "belief must return the shape"),
        ({"prior": "pretrained"}, "prior must be a function or None, not 'pretrained'"),
        ({"depht": 1}, "depht.*depth"),
        ({"depth": -1}, "depth"),
        ({"candidates": 513}, "candidates"),
        ({"temperature": -1}, "temperature must be from 0"),
        ({"value": len, "simulations": 4097}, "simulations must be a whole number from 1 to 4,096"),
    ],
)
def test_a_bad_part_or_setting_is_named(parts, message):
    with pytest.raises(OptionError, match=message):
        make_search(GAME, **parts)(decisions(GAME, 5))


def test_playouts_that_ignore_the_mask_are_refused():
    with pytest.raises(ActionError, match="playouts chose an action outside its mask"):
        make_search(GAME, playouts=lambda views: views.action_mask.argmin(axis=1))(decisions(GAME))


def test_networks_that_do_not_fit_are_refused():
    champion, fito = champion_v0.GAME.with_options(), fito_football_v0.GAME.with_options()
    for game, parts, message in [
        (GAME, {"prior": policy_of(champion)}, "policy for 2 seats of champion does not fit"),
        (GAME, {"value": policy_of(GAME.with_options(players=4))}, "policy for 4 seats"),
        (GAME, {"value": load_policy(SAMPLES / "policy_format_1.npz", GAME)}, "value head"),
        (GAME, {"belief": shipped_belief(champion)}, "belief for champion_v0 does not fit"),
        (TOY, {"playouts": load_agent("heuristic", GAME)}, "has no heuristic"),
        (
            fito.with_options(actions="continuous"),
            {"prior": policy_of(fito), "value": len},
            "other form of actions",
        ),
    ]:
        with pytest.raises(OptionError, match=message):
            make_search(game, **parts)
