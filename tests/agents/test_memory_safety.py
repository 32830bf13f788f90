"""Nothing that a user does to a loaded agent, a game or a match sends a kernel out of bounds."""

import numpy as np
import pytest
from sb3_contrib import MaskablePPO

from tests.games import NAMES
from tests.play import random_action, start
from tests.samples import SAMPLES
from tests.toy import high_card
from touchline.agents import Views, load_agent
from touchline.arena import Match
from touchline.arena.replay import ReplayError
from touchline.envs import booked_v0, card_battler_v0, fito_football_v0
from touchline.envs.core.errors import OptionError
from touchline.envs.core.moves import Freehand
from touchline.envs.fito_football.state import Stage

GAME = booked_v0.GAME.with_options()


@pytest.mark.parametrize("name", ["random", "heuristic", "search,simulations=4", "pretrained_v0"])
@pytest.mark.parametrize(("module", "players"), [(booked_v0, 3), (card_battler_v0, 2)])
def test_an_agent_plays_legally_at_another_table_or_refuses(name, module, players):
    agent, views = load_agent(name, GAME), Views.of(start(module, players=players))
    if name == "pretrained_v0" or (name.startswith("search") and module is card_battler_v0):
        with pytest.raises(OptionError, match="loaded for booked_v0"):
            agent(views)
    else:
        assert views.action_mask[0, agent(views)[0]]


def test_what_sizes_an_agents_arrays_cannot_be_changed():
    policy, search = load_agent("pretrained_v0", GAME), load_agent("search", GAME)
    for owner in (policy, policy.read, search, GAME):
        for name in [name for name in vars(owner) if not name.startswith("_")]:
            with pytest.raises(AttributeError):
                setattr(owner, name, 1)


def test_a_games_public_values_do_not_size_its_buffers():
    env = start(fito_football_v0, actions="continuous")
    state = env.state()
    env.game.state_scale.shape = (1, -1)
    env.game.vector.clear()
    assert np.array_equal(env.state(), state)
    assert len(env.game.vector) == 5


def test_a_match_keeps_the_agents_that_it_started_with():
    match, twin = (Match(high_card.GAME.with_options(), ["random"] * 2) for _ in range(2))
    result = match.play(600, progress=lambda games: match.agents.clear())
    assert result.as_json() == twin.play(600).as_json()


def test_moves_of_another_game_are_refused_when_a_match_is_watched():
    match = Match(GAME, [lambda views: views.action_mask.argmax(axis=1)] * 2)
    with pytest.raises(ReplayError, match="cannot be played"):
        list(match.watch(high_card.env()))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
def test_a_model_zip_keeps_to_the_mask_whatever_it_is_shown(name):
    model = MaskablePPO.load(SAMPLES / f"{name}_model_format_1.zip")
    space, mask = model.observation_space, np.arange(model.action_space.n) % 3 == 1
    space.seed(0)
    for seen in (space.sample(), space.high, np.full(space.shape, 255)):
        assert mask[model.predict(seen, action_masks=mask, deterministic=True)[0]]
    with pytest.raises(ValueError, match="shape"):
        model.predict(space.low[:-1], action_masks=mask)


def test_freehand_takes_the_corners_of_its_range_at_every_stage():
    rng, stages = np.random.default_rng(0), set()
    for seed in range(30):
        env = start(fito_football_v0, seed=seed)
        for _ in range(100):
            if rng.random() < 0.7:
                env.step(random_action(env, rng))
                continue
            stages.add(int(env.records["stage"][0]))
            env.step(Freehand(rng.choice([-1 - 1e-7, 0, 1 + 1e-7], 5)))
            assert env.last()[0] in env.observation_space("player_0")
    assert stages == set(Stage)
