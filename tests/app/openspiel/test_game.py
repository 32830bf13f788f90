import math
import pickle
import subprocess
import sys

import numpy as np
import pyspiel
import pytest

from tests.app.openspiel.helpers import CLASSES, dealt, load, play
from touchline import register
from touchline.envs import champion_v0, fito_football_v0
from touchline.envs.core.errors import OptionError
from touchline.openspiel import as_openspiel, register_games

TABLES = [(game, seats) for game in CLASSES for seats in game.table_sizes]


def table(game_class, seats, **options):
    players = {"players": seats} if len(game_class.table_sizes) > 1 else {}
    return as_openspiel(game_class.with_options(**players, **options))


@pytest.mark.parametrize(("game_class", "seats"), TABLES)
@pytest.mark.parametrize("reward", ["outcome", "score"])
def test_random_sim_test_passes(game_class, seats, reward, toy_versions):
    game = table(game_class, seats, reward=reward, max_steps=12)
    assert game.num_players() == seats
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


@pytest.mark.parametrize("text", ["card_battler(players=4)", "card_battler(reward=score)"])
def test_random_sim_test_passes_on_whole_games(text):
    pyspiel.random_sim_test(load(text), num_sims=2, serialize=False, verbose=False)


@pytest.mark.parametrize("seats", [2, 3, 6])
def test_the_winner_gets_one_and_the_others_share_the_loss(seats):
    game = load("champion", players=seats, rounds_to_win=1)
    returns = play(game.new_initial_state(), np.random.default_rng(0)).returns()
    assert sorted(returns) == pytest.approx([-1 / (seats - 1)] * (seats - 1) + [1])
    assert game.min_utility() <= min(returns) < max(returns) == game.max_utility()


def test_partners_share_their_result():
    game = load("card_battler(players=4)")
    returns = play(game.new_initial_state(), np.random.default_rng(0)).returns()
    assert returns in ([1, -1, 1, -1], [-1, 1, -1, 1])
    assert (game.min_utility(), game.max_utility()) == (-1, 1)


def test_the_reward_model_follows_the_option():
    models = pyspiel.GameType.RewardModel
    assert load("booked").get_type().reward_model == models.TERMINAL
    assert load("booked(reward=score)").get_type().reward_model == models.REWARDS
    assert load("booked(reward=score)").max_utility() == math.inf


def test_each_version_is_registered_and_the_bare_name_is_the_newest(toy_versions):
    register_games()
    loaded = [load(name).touchline_game for name in ("high_card_v0", "high_card_v1", "high_card")]
    assert [game.version for game in loaded] == [0, 1, 1]


def test_a_game_without_default_options_is_left_out_with_a_warning(toy_versions):
    class Config(toy_versions[0].config_model):
        stakes: int

    class Needy(toy_versions[0]):
        name, config_model = "needy", Config

    register(Needy)
    with pytest.warns(UserWarning, match="needy_v0.*stakes"):
        register_games()
    assert "touchline_needy" not in pyspiel.registered_names()


def test_parameters_are_options():
    game = load("champion(players=3,max_steps=500,deck.specials.cup=2,first_player=-1)")
    options = {"players": 3, "max_steps": 500, "deck": {"specials": {"cup": 2}}}
    expected = champion_v0.GAME.with_options(first_player="random", **options)
    assert game.touchline_game.config == expected.config
    assert (game.num_players(), game.max_game_length()) == (3, 500)
    assert game.get_parameters()["players"] == 3


def test_a_parameter_overrides_a_config_file_even_with_its_default(tmp_path):
    path = tmp_path / "box.toml"
    path.write_text('players = 3\nbacks = "plain"\n[deck.specials]\ncup = { red = 2 }\n')
    assert load("champion", config=str(path)).num_players() == 3
    game = load("champion", config=str(path), players=2)
    path.unlink()
    config = pyspiel.load_game(str(game)).touchline_game.config
    assert (config.players, config.backs, config.deck.specials.cup) == (2, "plain", {"red": 2})


@pytest.mark.parametrize(
    "game",
    [
        champion_v0.GAME.with_options(teams=["Owls", 0], first_player="random"),
        fito_football_v0.GAME.with_options(noise=1 / 3, first_player=1, physics={"gravity": 900}),
        fito_football_v0.GAME.with_options(noise=1e-9, squad_1={"attacker_mass": 8.5}),
    ],
)
def test_any_options_survive_openspiels_text_and_a_pickle(game):
    spiel = as_openspiel(game)
    for copy in (pyspiel.load_game(str(spiel)), pickle.loads(pickle.dumps(spiel))):
        assert copy.touchline_game.config == game.config
        assert str(copy) == str(spiel)


@pytest.mark.parametrize(
    ("text", "error", "cause"),
    [
        ("champion(players=9)", OptionError, "players"),
        ("champion(backs=stripes)", OptionError, "backs"),
        ("champion(config=missing.toml)", OptionError, "missing.toml"),
        ("champion(options=five)", OptionError, "JSON object"),
        ("champion(player=3)", pyspiel.SpielError, "Unknown parameter 'player'"),
        ("fito_football(actions=continuous)", OptionError, "no continuous actions"),
    ],
)
def test_bad_parameters_are_refused(text, error, cause):
    with pytest.raises(error, match=cause):
        load(text)


def test_a_pickled_state_opens_in_a_new_process_that_ends_cleanly(tmp_path):
    state = play(dealt(load("card_battler"), 1), np.random.default_rng(0), 9)
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).information_state_string(0))"
    command, data = [sys.executable, "-c", script], pickle.dumps(state)
    printed = subprocess.check_output(command, input=data, cwd=tmp_path)
    assert printed.decode().strip() == state.information_state_string(0)
