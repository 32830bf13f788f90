"""Short seeded runs that really learn, and the parts that they are made of."""

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import MaskableCategorical
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.agents.test_policy import GAME, SAMPLE, some_views
from tests.games import NAMES
from tests.toy import high_card
from touchline.agents import load_agent
from touchline.agents.network.features import NO_ACTION
from touchline.agents.policy import Origin, load_policy, read_origin
from touchline.agents.training.evaluation import evaluate
from touchline.agents.training.league import League
from touchline.agents.training.plan import make_plan
from touchline.agents.training.ppo import GuidedPPO, lesson_at
from touchline.agents.training.recipes import Recipe
from touchline.agents.training.run import train
from touchline.agents.training.soap import Soap
from touchline.arena.match import Match
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import OptionError

SMALL = {"layers": [32], "move_layers": [32], "tables": 256, "batch": 512, "warm_batch": 256}


def trained(out, steps, **settings):
    plan = make_plan(GAME, steps=steps, evaluation_games=2, settings=SMALL | settings)
    train(GAME, plan, out)
    return str(out / "policy.npz")


def score(policy, opponent):
    return Match(GAME, [policy, opponent]).play(400).tallies[0].score


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    trained(out, 65_536, warm_start=0.75, warm_rate=0.01)
    return out


def test_the_warm_start_learns_from_the_heuristic(run):
    assert score("random", "heuristic") < 0.03
    assert score(str(run / "policy.npz"), "heuristic") > 0.15


def test_ppo_learns_with_no_teacher(tmp_path):
    alone = {"warm_start": 0, "guidance": 0, "heuristics": 0, "randoms": 4, "learning_rate": 0.005}
    assert score(trained(tmp_path, 49_152, **alone), "random") > 0.8


def test_the_policy_file_chooses_as_the_sb3_model_does(run):
    model, views = MaskablePPO.load(run / "model.zip"), some_views(GAME)
    masks = views.action_mask.astype(bool)
    greedy, _ = model.predict(views.observation, action_masks=masks, deterministic=True)
    assert np.array_equal(load_agent(f"{run}/policy.npz,temperature=0", GAME)(views), greedy)
    policy = load_policy(run / "policy.npz", GAME)
    legal_features = policy.read(views.observation, masks)
    ours = torch.tensor(policy.logits(legal_features)).softmax(dim=1)[
        legal_features.actions != NO_ACTION
    ]
    with torch.no_grad():
        theirs = model.policy.get_distribution(torch.tensor(views.observation), masks)
    assert torch.allclose(ours, theirs.distribution.probs[masks], atol=1e-4)


def test_scoring_the_legal_moves_alone_agrees_with_sb3s_masking_of_all_moves(run):
    network, views = MaskablePPO.load(run / "model.zip").policy, some_views(GAME)
    seen, masks = torch.tensor(views.observation), views.action_mask.astype(bool)
    with torch.no_grad():
        actions, values, log_probs = network(seen, action_masks=masks)
        theirs = MaskableCategorical(logits=network.get_distribution(seen).distribution.logits)
        theirs.apply_masking(masks)
        assert torch.allclose(values, network.predict_values(seen))
    assert masks[np.arange(len(masks)), actions].all()
    assert torch.allclose(log_probs, theirs.log_prob(actions), atol=1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_a_released_model_zip_loads_and_predicts_legal_actions(name):
    model = MaskablePPO.load(SAMPLE.with_name(f"{name}_model_format_1.zip"))
    views = some_views(find_game(f"{name}_v0").with_options(), 32)
    actions, _ = model.predict(views.observation, action_masks=views.action_mask.astype(bool))
    assert views.action_mask[np.arange(32), actions].all()


def test_a_run_leaves_logs_and_a_curve(run):
    logs = EventAccumulator(str(run / "tensorboard")).Reload()
    assert [event.step for event in logs.Scalars("score/heuristic")] == [
        8192 * part for part in range(1, 9)
    ]
    losses = logs.Scalars("train/imitation_loss")
    assert losses[-1].value < 0.7 * losses[0].value
    assert (run / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_a_run_keeps_snapshots_in_the_order_of_their_steps(run):
    steps = [read_origin(path).steps for path in sorted((run / "snapshots").iterdir())]
    assert steps == [8192 * part for part in range(1, 9)]


@pytest.mark.parametrize("name", NAMES)
def test_each_recipe_learns_to_imitate_and_fits_a_policy_file_at_the_largest_table(name, tmp_path):
    kind = find_game(name)
    game = kind.with_options(**{"players": max(kind.table_sizes)} if kind.table_sizes[1:] else {})
    torch.manual_seed(0)
    plan = make_plan(game, steps=1, settings={"tables": 32, "warm_batch": 64})
    model, views = GuidedPPO(League(game, plan, None), plan.recipe), some_views(game, 128)
    model.league.seed(1000)  # other games than those of `views`
    model.policy.calibrate(model.policy.read(views.observation, views.action_mask))
    seen, taught = torch.tensor(views.observation), load_agent("heuristic", game)(views)

    def imitation_loss():
        distribution = model.policy.get_distribution(seen, views.action_mask)
        return -distribution.log_prob(torch.tensor(taught)).mean().item()

    before = imitation_loss()
    for share in [0] * 12 + [0.5]:  # the warm start, then a round of PPO
        assert model.play_round(share, lambda: True)
    assert imitation_loss() < 0.9 * before
    greedy, _ = model.predict(views.observation, action_masks=views.action_mask, deterministic=True)
    assert np.array_equal(model.policy.as_policy()(views, temperature=0), greedy)
    model.policy.as_policy().save(tmp_path / "p.npz", Origin.of(game, "", 0))
    assert (tmp_path / "p.npz").stat().st_size < 2_000_000


@pytest.mark.parametrize("setting", ["warm_start", "guidance", "Final_Guidance", "heuristics"])
def test_a_setting_that_needs_a_heuristic_is_refused_in_a_game_without_one(setting):
    with pytest.raises(OptionError, match=f"{setting.lower()} must be 0, because high_card_v0 has"):
        make_plan(high_card.GAME.with_options(), steps=1, settings={setting: 1})


def test_without_a_heuristic_the_defaults_need_none_and_chosen_settings_stay():
    recipe = make_plan(high_card.GAME.with_options(), steps=1, settings={"randoms": 0}).recipe
    assert (recipe.warm_start, recipe.guidance, recipe.heuristics, recipe.randoms) == (0, 0, 0, 0)


def test_a_snapshot_replaces_the_oldest_and_a_frozen_opponent_stays_alone():
    plan = make_plan(GAME, steps=1, settings={"tables": 8, "snapshots": 2, "heuristics": 1})
    league, frozen = League(GAME, plan, None), League(GAME, plan, load_agent("random", GAME))
    snapshots = [load_policy(SAMPLE, GAME) for _ in range(3)]
    for number, snapshot in enumerate(snapshots):
        league.admit(number, snapshot)
        frozen.admit(number, snapshot)
    baselines = [load_agent(name, GAME) for name in ("heuristic", "random")]
    assert league._seats.runner.agents == [None, snapshots[2], snapshots[1], *baselines]
    assert league._seats.runner.arrays.players.tolist() == [0, 0, 0, 2, 1]
    assert frozen._seats.runner.agents == [None, baselines[1]]


def test_the_teacher_fades_after_the_warm_start():
    recipe = Recipe(warm_start=0.5, guidance=0.4, final_guidance=0.2)
    lessons = [lesson_at(recipe, share) for share in (0, 0.5, 0.75)]
    assert [lesson.reinforce for lesson in lessons] == [False, True, True]
    assert [lesson.imitation for lesson in lessons] == pytest.approx([1, 0.4, 0.3])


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
