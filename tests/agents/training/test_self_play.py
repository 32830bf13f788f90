"""`SelfPlay` against a plain loop that follows each seat, and its refusals."""

import copy
import subprocess
import sys
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest

from tests.agents.policy.test_policy import GAME
from tests.toy import high_card
from touchline.agents import load_agent
from touchline.agents.training import SelfPlay, Transitions
from touchline.envs import find_game
from touchline.envs.core.errors import ActionError, OptionError, OrderError

SIZE = 6
TABLES = {
    "four seats": (GAME.with_options(players=4, reward="score", max_steps=150), ["self"]),
    "a pool": (GAME.with_options(reward="score"), ["self", "heuristic", "random"]),
    "one decision each": (high_card.GAME.with_options(players=3), ["self"]),
    "continuous": (find_game("fito_football").with_options(actions="continuous"), ["random"]),
}


def played(game, opponents, steps=400, **more):
    """The transitions, and what each decision was shown, by its number."""
    play, parts, shown = SelfPlay(game, SIZE, opponents, seed=1, teacher="random", **more), [], []
    for step in range(steps):
        shown.append((play.seats, play.observation, play.action_mask, actions := play.advice()))
        parts.append(play.step(actions, number=step * SIZE + np.arange(SIZE)))
    return Transitions.concatenate(parts), *map(np.concatenate, zip(*shown, strict=True))


@pytest.mark.parametrize("table", TABLES)
def test_each_decision_comes_back_once_with_its_own_view_and_its_seats_next(table):
    game, opponents = TABLES[table]
    found, seats, observations, masks, actions = played(game, opponents)
    numbers = found.extras["number"]
    slots = np.arange(len(seats)) % SIZE * game.seats + seats
    by_slot = defaultdict(list)
    for number, slot in enumerate(slots):
        by_slot[slot].append(number)
    assert len(set(numbers)) == len(numbers)
    assert set(range(len(seats))) - set(numbers) <= {own[-1] for own in by_slot.values()}
    assert np.array_equal(found.slot, slots[numbers])
    assert np.array_equal(found.observation, observations[numbers])
    assert np.array_equal(found.action_mask, masks[numbers])
    assert np.array_equal(found.action, actions[numbers])
    following = {a: b for own in by_slot.values() for a, b in pairwise(own)}
    goes_on = found[~found.ended & np.isin(numbers, list(following))]
    after = [following[number] for number in goes_on.extras["number"]]
    assert np.array_equal(goes_on.next_observation, observations[after])
    assert np.array_equal(goes_on.next_action_mask, masks[after])
    assert found.ended.any()
    assert not found[found.ended].next_action_mask.any()
    assert found.truncated.any() == (table == "four seats")


def test_a_seats_rewards_add_up_to_the_margin_in_its_own_last_view():
    found = played(*TABLES["a pool"], steps=1500)[0]
    firsts = np.concatenate([[True], found.ended[order := np.argsort(found.slot, kind="stable")]])
    firsts[1:-1] |= np.diff(found.slot[order]) != 0
    whole = (found.discounted(found.ended, 1) > 0)[order]
    returns = found.discounted(found.reward, 1)[order][firsts[:-1] & whole]
    before = GAME.layout.decode(found.observation[order][firsts[:-1] & whole], 2)["margin"]
    last = GAME.layout.decode(found.next_observation[order][found.ended[order]], 2)
    in_time = last["period"][:, -1] == 0  # a shoot-out pays for its result
    assert np.count_nonzero(last["margin"][in_time]) > 20
    assert np.array_equal((returns + before).clip(-4, 4)[in_time], last["margin"][in_time])


@pytest.mark.parametrize("seats", [2, 3])
def test_the_outcomes_share_of_a_reward_is_what_the_game_pays_for_its_outcome(seats):
    game = high_card.GAME.with_options(players=seats)
    paid = [played(game, "self", 12, outcome_share=share)[0].reward for share in (0, 1)]
    assert paid[0].any()
    assert np.allclose(*paid)


def test_sums_follow_one_seat_through_one_game():
    slots, ended = np.array([0, 1, 0, 0, 1]), np.array([0, 0, 1, 0, 0], bool)
    found = Transitions(slots, np.ones(5), ended, ended & False, *np.zeros((5, 5)), {})
    assert found.discounted([1, 2, 4, 8, 16], 0.5).tolist() == [3, 10, 4, 8, 16]
    with pytest.raises(OptionError, match="the terms must have the shape"):
        found.discounted([1], 0.5)


def test_advance_gives_the_outcomes_of_step_and_a_copy_plays_on_alike():
    play = SelfPlay(GAME, SIZE, ["self", "random"], seed=2, teacher="random")
    play.step(play.advice())
    twin = copy.deepcopy(play)
    for _ in range(300):
        whole, outcomes = play.step(play.advice()), twin.advance(twin.advice())
        for name, array in outcomes._asdict().items():
            assert np.array_equal(array, getattr(whole, name))
    assert play.take_totals() == twin.take_totals() != play.take_totals()
    with pytest.raises(OrderError, match="reset first"):
        twin.step(twin.advice())


@pytest.mark.parametrize("pool", ["self", "random"])
def test_the_learner_has_every_seat_against_itself_and_a_whole_side_against_another(pool):
    seats = played(GAME.with_options(players=4), pool, 20)[1].reshape(-1, SIZE)
    expected = {(0, 1, 2, 3)} if pool == "self" else {(0, 2), (1, 3)}
    assert {tuple(np.unique(own)) for own in seats.T} == expected


def test_a_place_is_counted_in_the_order_of_the_opponents():
    play, asked = SelfPlay(GAME, 32, ["self", "random"], seed=0, teacher="random"), []
    random = load_agent("random", GAME)
    play.replace(0, lambda views: asked.append(len(views.history(0))) or random(views))
    play.replace(1, "self")
    play.step(play.advice())
    assert sum(asked) > 0
    assert {len(set(own)) for own in play.runner.seating.tolist()} == {1, 2}


def test_a_refused_step_changes_nothing():
    play, twin = (SelfPlay(GAME, SIZE, seed=0, teacher="random") for _ in range(2))
    play.step(actions := play.advice(), value=np.zeros(SIZE))
    twin.step(actions, value=np.zeros(SIZE))
    actions = play.action_mask.argmax(axis=1)
    for given, extras, error, cause in [
        (actions[1:], {"value": np.zeros(SIZE)}, ActionError, "shape"),
        (play.action_mask.argmin(axis=1), {"value": np.zeros(SIZE)}, ActionError, "legal"),
        (actions, {"value": np.zeros(2)}, OptionError, "value must have 6 rows"),
        (actions, {}, OptionError, "same names"),
    ]:
        with pytest.raises(error, match=cause):
            play.step(given, **extras)
    one, other = (each.step(actions, value=np.ones(SIZE)) for each in (play, twin))
    assert np.array_equal(one.extras["value"], other.extras["value"])
    assert np.array_equal(play.observation, twin.observation)


def test_an_opponent_that_fails_leaves_its_cards_unseen():
    failing = []
    random = load_agent("random", GAME)
    play = SelfPlay(GAME, 32, lambda views: 1 / 0 if failing else random(views), teacher="random")
    actions = play.advice()
    failing.append(True)
    with pytest.raises(ZeroDivisionError):
        play.step(actions)
    for read in (lambda: play.observation, lambda: play.action_mask, play.views, play.look):
        with pytest.raises(OrderError, match="reset"):
            read()
    failing.clear()
    play.reset(seed=0)
    assert play.action_mask.any(axis=1).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"game": "champion"}, "a game with its options"),
        ({"num_envs": 0}, "num_envs"),
        ({"opponents": []}, "empty"),
        ({"opponents": "heurstic"}, "heuristic"),
        ({"outcome_share": 2}, "outcome_share"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(OptionError, match=cause):
        SelfPlay(**{"game": GAME, "num_envs": 2} | arguments)


def test_it_needs_no_torch():
    program = """
import sys
sys.modules["torch"] = None
from touchline.agents.training import SelfPlay
from touchline.envs import card_battler_v0
play = SelfPlay(card_battler_v0.GAME.with_options(), 4, ["self", "pretrained"])
print(sum(len(play.step(play.action_mask.argmax(axis=1))) for _ in range(9)))
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) >= 4 * (9 - 2)
