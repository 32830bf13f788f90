"""What an agent does to its `Views` stays its own affair, and episodes give nothing away."""

import pickle
import re

import numpy as np
import pytest

from tests.play import play, play_randomly, start
from tests.toy import high_card
from touchline.agents import Views, load_agent
from touchline.arena import Match
from touchline.envs import booked_v0, card_battler_v0, champion_v0
from touchline.envs.core.errors import OptionError, OrderError


def dealt(size=4, **options):
    batch = high_card.batch(size, seed=0, **options)
    batch.reset()
    return batch


def all_that_it_shows(views):
    worlds, copy = views.worlds().tobytes(), views.determinize(1, seed=0).position()
    arrays = views.batch(seed=0).state().tobytes(), views.episode.tobytes(), views.first.tobytes()
    return len(views), views.describe(1), views.history(1), worlds, copy, arrays


@pytest.mark.parametrize("name", ["seat", "observation", "action_mask"])
@pytest.mark.parametrize("change", [lambda a: a ^ 1, lambda a: a[:1], lambda a: a + 100, len])
def test_no_public_array_steers_the_views(name, change):
    batch = dealt(history=True)
    views = Views.of(batch, 0)
    getattr(views, name)[:] = change(getattr(views, name))
    setattr(views, name, change(getattr(views, name)))
    assert all_that_it_shows(views) == all_that_it_shows(Views.of(batch, 0))


@pytest.mark.parametrize("seeds", [np.zeros(1, np.uint64), np.zeros((4, 2), int), None, [0.5] * 4])
@pytest.mark.parametrize("agent", ["random", "search"])
def test_seeds_of_the_wrong_shape_are_refused(seeds, agent):
    views = Views.of(dealt())
    views.seeds = seeds
    for use in (load_agent(agent, views.game), Views.worlds, Views.batch):
        with pytest.raises(OptionError, match=r"views\.seeds must be 4 whole numbers"):
            use(views)


def test_views_that_are_kept_show_the_old_decision_and_not_the_next_seats():
    kept = []

    def agent(views):
        kept.append((views, all_that_it_shows(views)))
        return views.action_mask.argmax(axis=1)

    Match(high_card.GAME.with_options(), [agent, "random"]).play(4)
    assert len(kept) > 1
    assert all(all_that_it_shows(views) == shown for views, shown in kept)


def test_what_sizes_the_arrays_cannot_be_replaced():
    batch, env, other = dealt(), start(high_card), booked_v0.GAME.with_options()
    game = batch.game
    for owner, name in [
        *((holder, "game") for holder in (batch, env, Views.of(env))),
        (batch, "num_envs"),
        *((game, name) for name in ("seats", "config", "layout", "actions", "rules")),
        (game.layout, "dtype"),
        (game.actions, "total"),
        (game.rules, "record"),
    ]:
        with pytest.raises(AttributeError):
            setattr(owner, name, other)
        with pytest.raises(AttributeError):
            delattr(owner, name)


def test_options_that_were_never_checked_reach_no_kernel():
    config = high_card.GAME.with_options().config.model_copy(update={"players": 50})
    with pytest.raises(OptionError, match="players"):
        high_card.GAME(config).new_records(1)


def test_reshaping_a_steps_arrays_changes_nothing_in_the_batch():
    batch, twin = dealt(), dealt()
    for array in batch.last()[:4]:
        array.shape = (1, -1)
    for _ in range(20):
        steps = [one.step(one.sample()) for one in (batch, twin)]
        assert [a.tobytes() for a in steps[0]] == [a.tobytes() for a in steps[1]]


def test_views_of_a_batch_have_a_row_a_game_or_those_asked_for():
    batch, where = dealt(), np.array([False, True, False, True])
    views, some = Views.of(batch, 0), Views.of(batch, 0, where=where)
    assert np.array_equal(views.observation, batch.last().observation)
    for name in ("observation", "seeds", "episode"):
        assert np.array_equal(getattr(some, name), getattr(views, name)[where])
    assert len({*views.seeds, *Views.of(batch, 1).seeds}) == 8


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: Views(dealt().game, dealt().records, [4], [0]), OptionError, "from 0 to 3"),
        (lambda: Views.of("booked"), OptionError, "AEC envs or batches"),
        (lambda: Views.of(high_card.env()), OrderError, "reset"),
        (lambda: Views.of(high_card.batch(2)), OrderError, "reset"),
        (lambda: Views.of(dealt(), where=[0, 1, 0, 1]), OptionError, "4 booleans"),
        (lambda: Views.of(dealt(), where=[False] * 4), OptionError, "no game"),
        (lambda: Views.of(dealt()).describe(4), OptionError, "index must be"),
        (lambda: Views.of(dealt()).history(0), OptionError, "history=True"),
        (lambda: Views.of(dealt()).batch(copies=0), OptionError, "copies"),
        (lambda: dealt().determinize(copies=10**8), OptionError, "GiB of memory"),
        (lambda: dealt().observe(2), OptionError, "seats must be from 0 to 1, not 2"),
        (lambda: dealt().observe(-1), OptionError, "seats must be from 0 to 1, not -1"),
        (lambda: dealt().observe([0, 1]), OptionError, "a whole number, or 4"),
        (lambda: dealt().clone([4]), OptionError, "rows must be from 0 to 3"),
        (lambda: dealt().clone([]), OptionError, "one or more"),
        (lambda: dealt().clone([True] * 4), OptionError, "whole numbers"),
        (lambda: dealt().step([0] * 4, where=[True]), OptionError, "4 booleans"),
        (lambda: dealt(autoreset="no"), OptionError, "true or false"),
        (lambda: dealt(history=True).playout(1), OptionError, "keeps no history"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def episodes_of_a_match(number=lambda views: views.episode):
    seen = []

    def agent(views):
        seen.extend(number(views)[views.first].tolist())
        return views.action_mask.argmax(axis=1)

    Match(high_card.GAME.with_options(), [agent, agent], seed=7).play(600)
    return seen


def assert_owes_nothing_to_the_seed(number):
    first, again = episodes_of_a_match(number), episodes_of_a_match(number)
    assert len(set(first)) == len(first) == 1200
    assert not set(first) & set(again)
    assert np.diff(sorted(first)).min() > 10**6  # nor are neighbouring games' numbers near


def test_episodes_are_all_different_and_owe_nothing_to_the_seed():
    assert_owes_nothing_to_the_seed(lambda views: views.episode)
    with pytest.raises(AssertionError):
        assert_owes_nothing_to_the_seed(lambda views: views.seeds)


def test_a_copy_is_a_new_episode_and_a_pickle_goes_on_with_the_old():
    env = play(start(high_card, {"hands": [[0, 1, 2], [3, 4, 5]]}), "play 0", "play 3")
    views = Views.of(env)
    same, new = Views.of(pickle.loads(pickle.dumps(env))), Views.of(env.clone())
    assert (same.episode, same.first) == (views.episode, False)
    assert (new.episode != views.episode, new.first) == (True, True)


def test_recall_keeps_the_order_of_ones_own_moves_which_the_observation_forgets():
    position = {"hands": [[0, 1, 2, 6], [3, 4, 5, 7]]}
    one = play(start(high_card, position), "play 0", "play 3", "play 1", "play 4")
    other = play(start(high_card, position), "play 1", "play 3", "play 0", "play 4")
    assert np.array_equal(Views.of(one).observation, Views.of(other).observation)
    assert one.information_state("player_0") != other.information_state("player_0")
    assert one.history("player_0")[-10:-7] != other.history("player_0")[-10:-7]


def pairs_where_only_one_seat_was_asked(module, **options):
    """Two games that differ in whether another seat was asked to react, and then passed."""
    rng = np.random.default_rng(0)
    for seed in range(60):
        env = start(module, seed=seed, **options)
        for _ in range(150):
            if env.over:
                break
            agent, before = env.agent_selection, env.clone()
            action = int(rng.choice(np.flatnonzero(env.last()[0]["action_mask"])))
            env.step(action)
            mask, passing = env.last()[0]["action_mask"], env.parse_action("pass")
            if env.agent_selection == agent or not mask[passing]:
                continue
            asked, spared = (
                start(module, one.position(), **options)
                for one in (before, before.determinize(agent, seed))
            )
            for one in (asked, spared):
                one.step(action)
            asked.step(passing)
            same = asked.describe(agent) == spared.describe(agent) and not asked.over
            if same and asked.agent_selection == spared.agent_selection == agent:
                yield agent, asked, spared


def shown(env, agent):
    views = Views.of(env)
    world = views.worlds()[["steps", "acted"]].tolist()
    return env.history(agent), env.information_state(agent), views.first.tolist(), world


@pytest.mark.parametrize(
    ("module", "options"), [(booked_v0, {}), (card_battler_v0, {"players": 4})]
)
def test_nothing_tells_who_else_was_asked(module, options):
    pairs = pairs_where_only_one_seat_was_asked(module, **options)
    for _ in range(5):
        agent, asked, spared = next(pairs)
        assert shown(asked, agent) == shown(spared, agent)
        # The truth differs, so a channel that held it would fail the comparison above.
        assert asked.records["acted"] != spared.records["acted"]


def test_a_copy_does_not_tell_whether_somebody_was_asked_since_the_last_reward():
    pairs, paid = pairs_where_only_one_seat_was_asked(booked_v0, reward="score"), False
    while not paid:
        _, asked, spared = next(pairs)
        paid = asked.rewards != spared.rewards
    one, other = Views.of(asked, 0), Views.of(spared, 0)
    assert one.determinize(0).rewards == other.determinize(0).rewards
    assert one.worlds()["paid"] == other.worlds()["paid"]


@pytest.mark.parametrize(
    ("module", "pile"), [(card_battler_v0, "pile"), (champion_v0, "piles"), (booked_v0, "deck")]
)
def test_the_cards_that_were_drawn_leave_no_trace_in_a_copys_pile(module, pile):
    """A position has only the cards that still lie in the pile, and other hands here."""
    env = start(module)
    play_randomly(env, np.random.default_rng(0), 20)
    other = start(module, env.determinize(env.agent_selection, 1).position())
    for records in (
        Views.worlds,
        lambda views: views.batch().records,
        lambda views: views.determinize(0, 2).records,
    ):
        assert np.array_equal(*(records(Views.of(one, 0))[pile] for one in (env, other)))


def test_a_rows_copies_do_not_depend_on_the_other_rows():
    batch, where = dealt(), np.array([False, False, True, False])
    together, alone = (Views.of(batch, 0, where=rows).batch(copies=3) for rows in (None, where))
    assert np.array_equal(together.state()[6:9], alone.state())
    assert np.array_equal(together.sample()[6:9], alone.sample())
    assert len({state.tobytes() for state in alone.state()}) == 3


def test_copies_to_search_in_can_recall_each_rows_past():
    asked = []

    def agent(views):
        copies = Views.of(views.batch(copies=2, history=True))
        asked.extend(copies.history(n) == views.history(n // 2) for n in range(len(copies)))
        return views.action_mask.argmax(axis=1)

    Match(high_card.GAME.with_options(), [agent, "random"]).play(4)
    assert asked == [True] * 16


def test_a_seat_that_forfeits_still_recalls_its_last_view():
    env = start(card_battler_v0)
    play_randomly(env, np.random.default_rng(0), 10)
    agent = env.agent_selection
    before = env.history(agent)
    env.forfeit()
    assert env.history(agent)[: len(before)] == before


def test_a_history_shows_the_whole_hand_whenever_it_changes():
    env, rng = start(card_battler_v0, seed=2), np.random.default_rng(0)
    while not env.over:
        agent = env.agent_selection
        texts = env.describe(agent), "\n".join(env.history(agent)).replace("\n  ", "\n")
        now, told = (re.findall(r"Your hand:.*(?:\n  .*)*", text)[-1] for text in texts)
        assert told == now
        play_randomly(env, rng, 1)


def test_a_determinized_env_owes_a_reward_only_to_its_own_seat():
    position = {"hands": [[1, 2, 3], [4, 5, 6], [7, 8, 9]]}
    env = play(start(high_card, position, players=3, reward="score"), "play 1")
    twin = env.determinize("player_1")
    assert twin.last()[1] == env.last()[1] < 0
    assert not any(twin.rewards.values())
    assert twin._cumulative_rewards["player_2"] == 0 != env._cumulative_rewards["player_2"]


@pytest.mark.parametrize("rows", [[4, 1], slice(2, None), np.arange(6) % 2 == 1, -1])
def test_some_rows_are_the_same_decisions(rows):
    batch = booked_v0.batch(6, seed=0, history=True)
    batch.reset()
    for _ in range(9):
        batch.step(batch.sample())
    views, chosen = Views.of(batch, 0), np.atleast_1d(np.arange(6)[rows])
    part, agent = views[rows], load_agent("heuristic", batch.game)
    for name in "observation", "action_mask", "seat", "seeds", "episode", "first":
        assert np.array_equal(getattr(part, name), getattr(views, name)[chosen])
    assert [*map(part.history, range(len(part)))] == [*map(views.history, chosen)]
    assert np.array_equal(agent(part), agent(views)[chosen])
