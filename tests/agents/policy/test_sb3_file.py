import base64
import hashlib
import json
import os
import pickle
import zipfile

import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO, SAC, TD3

from tests.games import NAMES
from tests.samples import SAMPLES
from touchline.agents import Views, load_agent, make_vec_env
from touchline.arena import Match, run_tournament, tournament_replay
from touchline.envs import card_battler_v0, champion_v0, fito_football_v0
from touchline.envs.catalog import find_game
from touchline.envs.core.batch import Batch
from touchline.envs.core.errors import OptionError
from touchline.play.rooms.lobby import Lobby

GAME = card_battler_v0.GAME.with_options()
VECTORS = fito_football_v0.GAME.with_options(actions="continuous", half_seconds=10)


def released(name):
    return SAMPLES / f"{name}_model_format_1.zip"


def saved(algorithm, game, folder, **settings):
    recurrent = algorithm is RecurrentPPO
    settings |= {"buffer_size": 8} if algorithm in (DQN, QRDQN, SAC, TD3) else {}
    model = algorithm(
        "MlpLstmPolicy" if recurrent else "MlpPolicy",
        make_vec_env(game, opponent="random"),
        policy_kwargs={"net_arch": [8]} | ({"lstm_hidden_size": 8} if recurrent else {}),
        seed=0,
        **settings,
    )
    model.save(folder / "model.zip")
    return model, f"{folder / 'model.zip'},trust=true"


def dealt(game, size=8):
    batch = Batch(game, size, seed=0)
    batch.reset()
    return batch


@pytest.mark.parametrize("name", NAMES)
def test_a_released_model_takes_the_actions_that_sb3_predicts(name):
    game = find_game(name).with_options()
    agent = load_agent(f"{released(name)},trust=true,deterministic=true", game)
    model, batch = MaskablePPO.load(released(name)), dealt(game)
    for _ in range(5):
        views = Views.of(batch)
        masks = views.action_mask.astype(bool)
        wanted, _ = model.predict(views.observation, action_masks=masks, deterministic=True)
        assert np.array_equal(agent(views), wanted)
        batch.step(batch.sample())


@pytest.mark.parametrize("algorithm", [MaskablePPO, PPO, A2C, DQN, QRDQN, RecurrentPPO])
def test_a_discrete_model_keeps_to_the_mask_and_repeats_from_the_seed(algorithm, tmp_path):
    _, name = saved(algorithm, GAME, tmp_path)
    torch_stream = torch.get_rng_state()
    first, again = (Match(GAME, [name, "random"]).play(4).as_json() for _ in range(2))
    assert first == again
    assert torch.equal(torch.get_rng_state(), torch_stream)


def test_actions_are_drawn_with_the_models_probabilities(tmp_path):
    model, name = saved(PPO, GAME, tmp_path)
    views = Views.of(dealt(GAME, 2000), seed=0)
    likely = views.action_mask[0].argmax()
    with torch.no_grad():
        model.policy.action_net.bias[likely] = np.log(5)  # as likely as the five other formations
    model.save(tmp_path / "model.zip")
    assert np.mean(load_agent(name, GAME)(views) == likely) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [(PPO, {}), (PPO, {"use_sde": True}), (SAC, {}), (TD3, {}), (RecurrentPPO, {})],
)
def test_a_continuous_model_plays_as_sb3_predicts_with_its_memory(algorithm, settings, tmp_path):
    model, name = saved(algorithm, VECTORS, tmp_path, **settings)
    agent, batch = load_agent(name, VECTORS), dealt(VECTORS, 1)
    memory = {}
    for _ in range(5):
        views = Views.of(batch)
        seat = int(views.seat[0])
        wanted, memory[seat] = model.predict(views.observation, memory.get(seat), None, True)
        assert np.allclose(agent(views), wanted, rtol=1e-4, atol=1e-8)
        batch.step(wanted)


class MakesAFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_nothing_is_unpickled_without_trust(tmp_path):
    path, sign = tmp_path / "a,b.zip", tmp_path / "unpickled"
    content = base64.b64encode(pickle.dumps(MakesAFolder(sign))).decode()
    with zipfile.ZipFile(path, "w") as packed:
        packed.writestr("data", json.dumps({"policy_class": {":serialized:": content}}))
    for name in (str(path), f"{path},trust=false"):
        with pytest.raises(OptionError, match=r"holds pickles.*a,b\.zip,trust=true"):
            load_agent(name, GAME)
        with pytest.raises(OptionError, match="holds pickles"):
            run_tournament(GAME, [name, "random"], tmp_path / "out")
    with pytest.raises(OptionError, match="trust must be true or false"):
        load_agent(f"{path},trust=no", GAME)
    assert not sign.exists()
    with pytest.raises(OptionError, match="is no stable-baselines3 model"):
        load_agent(f"{path},trust=true", GAME)
    assert sign.exists()


def test_a_model_that_cannot_draw_refuses_to_be_asked_to(tmp_path):
    _, name = saved(DQN, GAME, tmp_path)
    with pytest.raises(OptionError, match="always plays its best action"):
        load_agent(f"{name},deterministic=false", GAME)
    assert callable(load_agent(f"{name},deterministic=true", GAME))


def test_a_model_for_other_spaces_or_options_is_refused():
    with pytest.raises(OptionError, match=r"observations of \(256,\).*has \(364,\)"):
        load_agent(f"{released('card_battler')},trust=true", GAME.with_options(players=4))
    with pytest.raises(OptionError, match=r"Discrete\(133\).*Box"):
        load_agent(f"{released('fito_football')},trust=true", VECTORS)
    name, plain = f"{released('champion')},trust=true", champion_v0.GAME.with_options(backs="plain")
    with pytest.raises(OptionError, match="trained for backs='team'"):
        load_agent(name, plain)
    assert callable(load_agent(f"{name},any_options=true", plain))


def test_a_tournament_keeps_a_models_hash_and_replays_without_its_file(tmp_path):
    _, name = saved(PPO, GAME, tmp_path)
    path, out = tmp_path / "model.zip", tmp_path / "out"
    assert run_tournament(GAME, [name, "random"], out, games=4)["forfeits"] == []
    plan = json.loads((out / "tournament.json").read_text())
    assert plan["agents"][0]["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    saved(A2C, GAME, tmp_path)
    with pytest.raises(OptionError, match="the file has changed"):
        run_tournament(GAME, [name, "random"], out, games=4, resume=True)
    path.unlink()
    tournament_replay(out, 0).verify()


def test_a_model_is_an_opponent_and_is_offered_in_the_browser_where_it_fits():
    name = f"{released('card_battler')},trust=true"
    assert make_vec_env(GAME, 2, opponent=name, seed=0).reset().shape == (2, 256)
    lobby = Lobby([GAME])
    lobby.offer("theirs", name)
    assert "theirs" in lobby.agents(GAME)
    assert "theirs" not in lobby.agents(GAME.with_options(players=4))
