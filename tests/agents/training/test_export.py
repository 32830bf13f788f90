"""A policy as a model of stable-baselines3."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import MaskableCategorical

from tests.agents.policy.test_policy import GAME, SAMPLE, some_views
from tests.games import NAMES
from tests.samples import SAMPLES
from touchline.agents import load_agent, make_vec_env
from touchline.agents.training import export_model, make_plan, train
from touchline.cli.main import main
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import OptionError

pytestmark = pytest.mark.slow

WITHOUT = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[1:]))
from touchline.agents import training
from touchline.cli.main import main
from touchline.envs import card_battler_v0
training.make_plan(card_battler_v0.GAME.with_options(), steps=1, init="pretrained")
sys.exit(main("train card_battler --steps 1 --eval-games 2 --set num_envs=4 --out run".split()))
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "model.zip"
    assert main(["export", "pretrained", "--game", GAME.name, "--out", str(path)]) == 0
    return path


def test_the_model_has_the_policys_probabilities_and_values(exported):
    model, views = MaskablePPO.load(exported), some_views(GAME)
    policy, masks = load_agent("pretrained", GAME), views.action_mask.astype(bool)
    greedy, _ = model.predict(views.observation, action_masks=masks, deterministic=True)
    assert np.array_equal(policy.with_temperature(0)(views), greedy)
    with torch.no_grad():
        theirs = model.policy.get_distribution(torch.tensor(views.observation), masks)
        values = model.policy.predict_values(torch.tensor(views.observation))[:, 0]
    ours = torch.tensor(policy.all_logits(views)).softmax(dim=1)
    assert torch.allclose(ours, theirs.distribution.probs, atol=1e-3)
    assert policy.values(views) == pytest.approx(values.numpy(), abs=1e-3)


def test_scoring_the_legal_moves_alone_agrees_with_sb3s_masking_of_all_moves(exported):
    network, views = MaskablePPO.load(exported).policy, some_views(GAME)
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


class NeedsACopy(torch.Tensor):
    """As on a GPU, it becomes an array only by force."""

    def numpy(self, *, force=False):
        assert force
        return self.as_subclass(torch.Tensor).numpy(force=True)

    def __array__(self, *_, **__):
        return self.numpy()


def test_the_model_takes_inputs_that_are_not_on_the_cpu(exported):
    network, views = MaskablePPO.load(exported).policy, some_views(GAME)
    plain = torch.tensor(views.observation), torch.tensor(views.action_mask).float()
    seen, masks = (tensor.as_subclass(NeedsACopy) for tensor in plain)
    actions, values, log_probs = network(seen, action_masks=views.action_mask)
    assert torch.allclose(network.evaluate_actions(seen, actions, masks)[1], log_probs, atol=1e-4)
    assert torch.equal(network.predict_values(seen), values)


def test_an_export_replaces_an_export_but_not_a_model_that_has_learned_on(exported):
    export_model(SAMPLE, path := shutil.copy(exported, "model.zip"))
    assert Path(path).read_bytes() != exported.read_bytes()
    model = MaskablePPO.load(path, make_vec_env(GAME, 4), n_steps=4, batch_size=8)
    before = model.policy.value_net.weight.clone()
    model.learn(16).save(path)
    assert not torch.equal(model.policy.value_net.weight, before)
    with pytest.raises(OptionError, match="it exists, and is not a Touchline export"):
        export_model(SAMPLE, path)
    export_model(SAMPLE, path, overwrite=True)
    with pytest.raises(OptionError, match="it is an input"):
        export_model(shutil.copy(SAMPLE, "own.npz"), "own.npz", overwrite=True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("pretrained", "name its game with --game"),
        ("heuristic --game champion", "holds only the network move_scorer_v0"),
        (f"{SAMPLE},temperature=0", "a model has no temperature"),
        (f"{SAMPLE} --game champion", "was trained for 'card_battler_v0'"),
        (f"{SAMPLE} --option players=4", "need --game"),
        ("missing.npz", "there is no policy file"),
    ],
)
def test_what_no_model_can_hold_is_refused(words, cause, capsys):
    assert main(["export", *words.split(), "--out", "model.zip"]) == 2
    assert cause in capsys.readouterr().err
    assert not list(Path().iterdir())


def test_a_model_is_set_aside_when_its_run_goes_on_and_a_users_own_stays():
    def resumed(steps):
        plan = make_plan(game, steps=steps, evaluation_games=2, settings={"num_envs": 16})
        train(game, plan, ".", resume=True)

    game, model = find_game("champion_v0").with_options(), Path("model.zip")
    shutil.copy(SAMPLES / "6234acf/champion_checkpoint.npz", "checkpoint.npz")
    shutil.copy(SAMPLES / "6234acf/champion_model.zip", model)
    resumed(256)  # nothing is left to do
    for number in (1, 2):
        content = model.read_bytes()
        with pytest.warns(UserWarning, match=f"is now 'model_before_resume_{number}.zip'"):
            resumed(256 + 128 * number)
        assert Path(f"model_before_resume_{number}.zip").read_bytes() == content
        assert not model.exists()
        export_model(".", model)
    model.write_text("my own")
    resumed(640)
    assert model.read_text() == "my own"


def run_without(*modules):
    return subprocess.run([sys.executable, "-c", WITHOUT, *modules], capture_output=True, text=True)


def test_training_needs_no_sb3():
    assert run_without("stable_baselines3", "sb3_contrib").returncode == 0
    assert Path("run/policy.npz").exists()
    assert not Path("run/model.zip").exists()


def test_a_plan_needs_no_torch_and_training_says_how_to_get_it():
    assert 'training needs torch, of the extra "train"' in run_without("torch").stderr
