"""The settings, the learner's games, the layers and the optimizer."""

import contextlib

import numpy as np
import pytest
import torch

from tests.agents.policy.test_policy import GAME, SAMPLE
from tests.toy import high_card
from touchline.agents import load_agent
from touchline.agents.policy import load_policy
from touchline.agents.training.evaluation import evaluate
from touchline.agents.training.learner import Learner
from touchline.agents.training.plan import make_plan
from touchline.agents.training.ppo.settings import PPOSettings
from touchline.agents.training.ppo.soap import Soap
from touchline.agents.training.run import train
from touchline.agents.training.self_play import SelfPlay
from touchline.arena.match import Match
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import ActionError, OptionError
from touchline.envs.core.thread_pool import ONE_THREAD

NETWORKS = "tests.agents.training.networks"


def learner_of(game, opponent=None, device="cpu", network=None, **settings):
    plan = make_plan(
        game, steps=1, opponent=opponent, network=network, settings={"num_envs": 8} | settings
    )
    learner = Learner(game, plan, torch.device(device), ONE_THREAD)
    learner.games.reset(seed=0)
    return learner


@pytest.mark.parametrize(
    ("name", "options", "settings", "default", "usual", "now"),
    [
        ("card_battler", {}, {"batch_size": 1024}, "num_envs", 4096, 1024),
        ("card_battler", {}, {"n_steps": 512}, "num_envs", 4096, 2048),
        ("card_battler", {}, {"batch_size": 2**18}, "num_envs", 4096, 8192),
        ("card_battler", {"reward": "score"}, {}, "outcome_share", 0.5, 0),
        ("booked", {"max_steps": 9000}, {}, "episode_steps", 1500, None),
    ],
)
def test_a_default_gives_way_to_what_was_chosen(name, options, settings, default, usual, now):
    kind = find_game(name)
    assert make_plan(kind.with_options(), steps=1).settings[default] == usual
    plan = make_plan(kind.with_options(**options), steps=1, settings=settings)
    assert plan.settings[default] == now


def test_a_recurrent_network_learns_through_32_steps_and_is_clipped_by_default():
    run, ppo, _ = make_plan(GAME, steps=1, network=f"{NETWORKS}:Recurrent").recipe
    assert ppo.batch_size == ppo.warm_batch == run.num_envs * 32
    assert ppo.n_steps > 32  # a round's first update has nothing to clip


def test_a_network_that_uses_autocast_trains_and_plays(tmp_path):
    network, small = f"{NETWORKS}:Mixed", {"num_envs": 8, "n_steps": 4}
    plan = make_plan(GAME, steps=64, evaluation_games=2, network=network, settings=small)
    assert train(GAME, plan, tmp_path / "run").evaluations[-1].steps == 64


@contextlib.contextmanager
def in_float64():
    torch.set_default_dtype(torch.float64)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.parametrize(
    ("network", "context", "cause"),
    [
        (None, in_float64, "default dtype"),
        ("Flat", in_float64, "default dtype"),
        (None, lambda: torch.autocast("cpu"), "under torch.autocast"),
        ("Flat", lambda: torch.autocast("cpu"), "under torch.autocast"),
        ("Complex", contextlib.nullcontext, "'turn' in torch.complex64"),
        ("Halved", contextlib.nullcontext, "'turn' in torch.bfloat16"),
    ],
)
def test_other_number_types_are_refused_before_anything_is_written(
    network, context, cause, tmp_path
):
    plan = make_plan(GAME, steps=1, network=network and f"{NETWORKS}:{network}")
    with context(), pytest.raises(OptionError, match=cause):
        train(GAME, plan, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_what_would_be_learned_wrongly_is_refused():
    games = SelfPlay(GAME, 4, seed=0, teacher=lambda views: np.zeros(len(views), int))
    with pytest.raises(ActionError, match="the teacher cannot be imitated"):
        games.advice()
    with pytest.raises(OptionError, match="invalid numbers in 'causal'"):
        make_plan(GAME, steps=1, network=f"{NETWORKS}:Masked")
    with pytest.raises(OptionError, match="must be a dict"):
        make_plan(GAME, steps=1, settings=[1])
    agent = learner_of(GAME, network=f"{NETWORKS}:Flat").algorithm.policy()
    with pytest.raises(OptionError, match="at 2 seats, not for card_battler_v0 at 4"):
        Match(GAME.with_options(players=4), [agent, agent]).play(1)


def test_episode_steps_cut_the_learners_games_short():
    games = learner_of(GAME, episode_steps=5, self_play=1, heuristics=0, snapshots=0).games
    cuts = []
    for _ in range(10):
        games.advance(games.advice())
        cuts.append(games.take_totals()["truncated"])
    assert cuts == [0, 0, 0, 0, 8] * 2


def test_a_snapshot_replaces_the_oldest_and_a_frozen_opponent_stays_alone():
    heuristic, random = (load_agent(name, GAME) for name in ("heuristic", "random"))
    pooled, frozen = learner_of(GAME, snapshots=2, randoms=1), learner_of(GAME, random)
    snapshots = [load_policy(SAMPLE, GAME) for _ in range(3)]
    for number, snapshot in enumerate(snapshots):
        pooled.admit(number, snapshot)
        frozen.admit(number, snapshot)
    pool = [pooled.games.runner.agents[number] for number in pooled.games._pool[:4]]
    assert pool == [snapshots[2], snapshots[1], heuristic, random]
    assert frozen.games.runner.agents == [None, random]


def test_a_game_meets_one_opponent_from_its_deal_to_its_end():
    game, random, met = GAME.with_options(max_steps=30), load_agent("random", GAME), {}

    def opponent(number):
        def act(views):
            for row in np.flatnonzero(games.runner._arrays.waiting == seated(act)):
                met.setdefault((row, games.runner.states["deals"][row]), set()).add(number)
            return random(views)

        return act

    def seated(agent):
        return games.runner.agents.index(agent)

    games = SelfPlay(game, 8, [opponent(0)], teacher=random)
    games.reset(seed=0)
    for number in range(1, 100):  # many times in each game
        games.replace(0, opponent(number))
        games.step(games.advice())
        assert len(games.runner.agents) <= 2 + games.size
    assert {len(opponents) for opponents in met.values()} == {1}
    assert max(set.union(*met.values())) > 70


def test_the_published_weights_are_an_average_over_the_latest_rounds():
    learner = learner_of(GAME, averaging=0.5).algorithm
    for span, bias in [(1, 3.0), (3, 6.0)]:
        torch.nn.init.constant_(learner.ppo.network.value[1].bias, bias)
        learner.update_average(span)
    assert learner.policy().value_layers[1][1] == pytest.approx([4])


def test_a_central_critic_reads_the_other_seats_and_the_policy_does_not():
    ppo = learner_of(GAME, central_critic=True, n_steps=2).algorithm.ppo
    ppo.rollout.collect(False, lambda: True)
    inputs, samples = ppo.rollout.decisions.take(ppo.rollout.numbers), ppo.rollout.samples[:16]
    blind = inputs.views.clone()
    blind[:, ppo.network.reader.view_size :] = 0
    one, other = (
        ppo.network(inputs._replace(views=views), None) for views in (inputs.views, blind)
    )
    assert torch.equal(*(own.policy.measure(samples.view(1, -1, 1))[0] for own in (one, other)))
    assert (one.values == other.values).all(dim=0).tolist() == [True, False]


@pytest.mark.parametrize("setting", ["warm_start", "guidance", "Final_Guidance", "heuristics"])
def test_a_setting_that_needs_a_heuristic_is_refused_in_a_game_without_one(setting):
    with pytest.raises(OptionError, match=f"{setting.lower()} must be 0, because high_card_v0 has"):
        make_plan(high_card.GAME.with_options(), steps=1, settings={setting: 1})


def test_without_a_heuristic_the_defaults_need_none_and_chosen_settings_stay():
    run, ppo, _ = make_plan(high_card.GAME.with_options(), steps=1, settings={"randoms": 0}).recipe
    assert (ppo.warm_start, ppo.guidance, run.heuristics, run.randoms) == (0, 0, 0, 0)


def test_the_teacher_and_the_entropy_bonus_fade_after_the_warm_start():
    recipe = PPOSettings(
        warm_start=0.5, guidance=0.4, final_guidance=0.2, ent_coef=0.2, ent_decay=0.5
    )
    stages = [recipe.stage_at(share) for share in (0, 0.5, 0.75)]
    assert [stage.reinforce for stage in stages] == [False, True, True]
    assert [stage.imitation for stage in stages] == pytest.approx([1, 0.4, 0.3])
    assert [stage.ent_coef for stage in stages] == pytest.approx([0, 0.2, 0.15])


def test_an_evaluation_scores_as_a_match_does():
    policy, heuristic = load_policy(SAMPLE, GAME), load_agent("heuristic", GAME)
    ours = evaluate(GAME, policy, "heuristic", heuristic, games=1100, seed=5)
    theirs = Match(GAME, [policy, heuristic], seed=5).play(1100).tallies[0]
    assert (ours.score, ours.low, ours.high) == pytest.approx((theirs.score, *theirs.interval()))


def stepped(optimizer_class, gradients, **settings):
    weights = torch.nn.Parameter(torch.zeros_like(gradients[0]))
    optimizer = optimizer_class([weights], lr=0.01, **settings)
    for gradient in gradients:
        weights.grad = gradient
        optimizer.step()
    return weights.detach(), optimizer.state[weights]


@pytest.mark.parametrize(("optimizer", "kind"), [("soap", Soap), ("adam", torch.optim.Adam)])
def test_a_restored_optimizer_takes_the_same_next_step(optimizer, kind):
    first, second = (learner_of(GAME, optimizer=optimizer, n_steps=4).algorithm for _ in range(2))
    stage = first.settings.stage_at(0.5)
    first.ppo.play_round(stage, lambda: True)
    second.restore(first.state())
    for algorithm in (first, second):
        assert type(algorithm.ppo.optimizer) is kind
        for weights in algorithm.ppo.network.parameters():
            weights.grad = torch.ones_like(weights)
        algorithm.ppo.optimizer.param_groups[0]["lr"] = 0.01
        algorithm.ppo.optimizer.step()
    torch.testing.assert_close(first.state(), second.state())


def test_soap_turns_its_axes_on_the_cpu_for_a_device_that_cannot(monkeypatch):
    gradients = torch.randn(4, 4, 6, generator=torch.Generator().manual_seed(0))
    usual, eigh, refusals = stepped(Soap, gradients), torch.linalg.eigh, [False, True] * 2

    def lacking(matrix):
        if refusals.pop():
            raise NotImplementedError
        return eigh(matrix)

    monkeypatch.setattr(torch.linalg, "eigh", lacking)
    torch.testing.assert_close(stepped(Soap, gradients), usual)
    assert not refusals


def test_soap_is_adam_for_biases():
    gradients = torch.randn(50, 6, generator=torch.Generator().manual_seed(0))
    adam, _ = stepped(torch.optim.Adam, gradients, betas=(0.9, 0.99))
    assert torch.allclose(stepped(Soap, gradients)[0], adam, atol=1e-5)


def test_soap_finds_the_principal_axes_and_keeps_its_momentum_through_the_turns():
    gradients = torch.randn(40, 4, 6, generator=torch.Generator().manual_seed(0)).cumsum(dim=2)
    state, adams = stepped(Soap, gradients)[1], stepped(torch.optim.Adam, gradients)[1]
    left, right = state["left_axes"], state["right_axes"]
    assert torch.allclose(left @ state["mean"] @ right.T, adams["exp_avg"], atol=1e-5)
    spread = right.T @ state["right_spread"] @ right
    assert torch.allclose(spread, spread.diag().diag(), atol=0.01)
