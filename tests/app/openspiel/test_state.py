import pickle
import tracemalloc

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import generate_playthrough
from open_spiel.python.observation import make_observation

from tests.app.openspiel.helpers import card_games, dealt, every_game, load, play
from tests.games.booked.helpers import idle
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import ActionError, OrderError
from touchline.envs.core.seat_view import view_of
from touchline.openspiel.node import Node


def seen(state, player):
    return (
        state.information_state_string(player),
        state.observation_string(player),
        state.information_state_tensor(player),
        state.observation_tensor(player),
    )


@every_game
def test_outcome_zero_plays_the_game_of_an_env_with_the_seed(game):
    env, state, rng = GameEnv(game.touchline_game), dealt(game, 70_000), np.random.default_rng(0)
    env.reset(seed=70_000)
    while not env.over:
        player, agent = state.current_player(), env.agent_selection
        view = env.observe(agent)
        assert state.legal_actions() == np.flatnonzero(view["action_mask"]).tolist()
        assert state.information_state_string(player) == env.information_state(agent)
        scaled = view["observation"] / env.game.observation_scale
        assert state.observation_tensor(player) == pytest.approx(scaled)
        env.step(action := rng.choice(state.legal_actions()))
        state.apply_action(action)
        if state.is_chance_node():
            state.apply_action(0)
        assert state.rewards() == list(env.rewards.values())
    assert state.is_terminal()


def at_a_flick():
    rng = np.random.default_rng(0)
    state = play(dealt(load("fito_football"), 0), rng, 2)  # past the formations and the toss
    while not state.is_chance_node():
        state.apply_action(rng.choice(state.legal_actions()))
    return state


def test_a_clone_does_not_know_how_a_flick_turns_out():
    state = at_a_flick()
    futures = {tuple(state.child(outcome).observation_tensor(0)) for outcome in range(8)}
    assert len(futures) == 8
    assert str(state.child(5)) == str(state.child(5))


@pytest.mark.parametrize(("name", "decisions"), [("fito_football", 20), ("card_battler", 100)])
def test_a_history_follows_the_streams_that_chance_chose(name, decisions):
    game = load(name)
    state = play(dealt(game, 0), np.random.default_rng(0), decisions)
    assert any(move.player < 0 and move.action for move in state.full_history()[4:])
    history = pickle.loads(pickle.dumps(state.node.recall().history))
    history.pasts(len(history.moves))
    replayed = history.moves.moment().states
    for seat in range(game.num_players()):
        views = [view_of(history.game, states, seat) for states in (replayed, state.node.states)]
        assert np.array_equal(*views)
    assert replayed["rng"] == state.node.states["rng"]


@pytest.mark.parametrize("asks", [True, False])
def test_late_states_of_a_long_game_take_no_more_memory_than_early_ones(asks):
    kept, used, rng = [dealt(load("booked"), 0)], [], np.random.default_rng(0)
    slow = np.flatnonzero(idle(kept[0].node.game))
    for stretch in range(8):
        if stretch in (1, 7):
            tracemalloc.start()
        for _ in range(150):
            legal = kept[-1].legal_actions()
            kept.append(kept[-1].child(rng.choice(np.intersect1d(legal, slow).tolist() or legal)))
            if asks:
                kept[-1].information_state_string(0)
        used.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
    assert 0 < used[7] < 1.3 * used[1]


def test_openspiel_writes_a_playthrough():
    lines = generate_playthrough.playthrough_lines("touchline_card_battler(max_steps=4)", seed=0)
    assert "IsTerminal() = True" in lines


def test_a_chance_outcome_shows_only_by_what_it_does():
    state, rng = dealt(load("card_battler"), 3), np.random.default_rng(0)
    while not state.is_chance_node():
        state.apply_action(rng.choice(state.legal_actions()))
    children = [state.child(outcome) for outcome in state.legal_actions()]
    views = {tuple(child.observation_tensor(0)) for child in children}
    assert len({child.information_state_string(0) for child in children}) == len(views) < 14


@every_game
def test_copies_play_on_alike_and_apart(game):
    state = play(game.new_initial_state(), np.random.default_rng(0), 2)
    text, before = pyspiel.serialize_game_and_state(game, state), seen(state, 0)
    copies = [state.clone(), pickle.loads(pickle.dumps(state))]
    copies.append(pyspiel.deserialize_game_and_state(text)[1])
    ends = [play(copy, np.random.default_rng(1)) for copy in copies]
    assert seen(state, 0) == before
    play(state, np.random.default_rng(1))
    for end in ends:
        assert (seen(end, 0), end.history()) == (seen(state, 0), state.history())


@every_game
def test_a_resampled_state_looks_the_same_and_follows_its_sampler(game):
    state = play(game.new_initial_state(), np.random.default_rng(0), 2)
    for player in range(game.num_players()):
        samplers = [pyspiel.UniformProbabilitySampler(seed, 0.0, 1.0) for seed in (1, 1, 2)]
        first, same, other = (state.resample_from_infostate(player, s) for s in samplers)
        assert seen(first, player) == seen(other, player) == seen(state, player)
        assert str(first) == str(same) != str(other)
        assert first.history() == []


@card_games
def test_other_seats_in_a_resampled_state_do_not_recall_their_true_cards(name):
    """Two games that differ only in what the player cannot see must give the same resamples."""
    game = load(name)
    env, states = GameEnv(game.touchline_game), []
    env.reset(seed=0)
    for seed in (1, 2):
        position = env.determinize("player_0", seed).position()
        world = GameEnv(env.game)
        world.reset(options={"position": position})
        states.append(game.new_initial_state())
        states[-1].node = Node.of(world)
    assert seen(states[0], 1)[0] != seen(states[1], 1)[0]
    first, second = (state.resample_from_infostate(0, lambda: 0.5) for state in states)
    assert seen(first, 1) == seen(second, 1)
    assert first.env().history("player_1") == second.env().history("player_1")


def test_a_public_observer_shows_what_a_spectator_sees():
    game, private = load("champion"), pyspiel.PrivateInfoType
    state = dealt(game, 0)
    kind = pyspiel.IIGObservationType(perfect_recall=False, private_info=private.NONE)
    assert make_observation(game, kind).string_from(state, 1) == state.env().describe()


def test_every_kind_of_observer_is_made_or_is_none():
    game, private = load("booked"), pyspiel.PrivateInfoType
    for unsupported in ({"private_info": private.ALL_PLAYERS}, {"public_info": False}):
        kind = pyspiel.IIGObservationType(perfect_recall=True, **unsupported)
        assert make_observation(game, kind) is None
    kind = pyspiel.IIGObservationType(perfect_recall=False, public_info=False)
    state = dealt(game, 0)
    text = make_observation(game, kind).string_from(state, 0)
    assert text
    assert not set(text.splitlines()) & set(state.env().describe().splitlines())
    assert text == make_observation(game, kind).string_from(
        state.resample_from_infostate(0, lambda: 0.5), 0
    )


@pytest.mark.parametrize("action", [0, 86, -2])
def test_an_illegal_action_is_refused_and_changes_nothing(action):
    state = dealt(load("card_battler"), 0)
    before = str(state), state.history()
    with pytest.raises(ActionError):
        state.apply_action(action)
    assert (str(state), state.history()) == before


def test_a_chance_node_refuses_other_outcomes_and_resampling():
    state = at_a_flick()
    with pytest.raises(ActionError, match="0 to 63"):
        state.apply_action(64)
    with pytest.raises(OrderError, match="chance node"):
        state.resample_from_infostate(0, lambda: 0.5)
