"""What each seat knows, and that it learns nothing else."""

import numpy as np
import pytest

from tests.games.booked.helpers import (
    KEEPER,
    SEVEN,
    STRIKER,
    TRANSFER,
    asked,
    cards,
    game,
    manager,
    pile,
)
from tests.games.booked.listing import INSTANT_DECK, check_invariants
from tests.play import legal, play, view
from touchline.envs import booked_v0
from touchline.envs.booked.cards import Move
from touchline.envs.core.compiled import single_step
from touchline.envs.core.game import copy_of
from touchline.envs.core.records import exported

DRAW = "draw from deck"
BRAZILIAN = "Brazil GK 8"


def shown(env, seat):
    agent = f"player_{seat}"
    return env.observe(agent)["observation"].tobytes(), env.describe(agent), env.describe()


def worlds(env, seat=0, count=30):
    return [env.determinize(f"player_{seat}", seed) for seed in range(count)]


def test_a_card_drawn_from_the_discards_is_known_to_all_until_it_is_shown():
    env = game(manager(), manager(STRIKER), manager(), turn=1, discards=[KEEPER, "Red"])
    play(env, "draw from discards", "draw from discards")
    for agent, place in (("player_0", 1), ("player_1", 0), ("player_2", 2)):
        assert np.flatnonzero(view(env, agent)["hand"][place] > (place == 0)).tolist() == [0]
        assert view(env, agent)["known_specials"][place, Move.RED] == 1
    assert all({KEEPER, "Red"} <= set(cards(world, 1, "hand")) for world in worlds(env))
    assert not view(play(env, f"play {KEEPER}"), "player_0")["hand"][1].any()


def test_showing_one_of_two_like_cards_does_not_give_the_other_away():
    def after_discarding_a_yellow(other_card):
        env = game(manager(), manager(other_card), turn=1, discards=["Yellow"])
        return shown(play(env, "draw from discards", "discard Yellow"), 0)

    assert after_discarding_a_yellow("Yellow") == after_discarding_a_yellow(KEEPER)


def test_the_whole_order_of_the_discards_is_seen():
    under = [["Red", "Yellow", KEEPER], ["Yellow", "Red", KEEPER], ["Red", KEEPER, "Yellow"]]
    envs = [game(manager("Red"), manager(), discards=SEVEN[1:] + order) for order in under]
    assert len({shown(env, 1)[0] for env in envs}) == 3
    for env, order in zip(envs, under, strict=True):
        assert f"top first: {', '.join(SEVEN[1:] + order)}." in env.describe()


def test_buried_cards_stay_at_the_bottom_and_all_know_who_draws_them():
    env = game(
        manager(), manager(STRIKER), buried=["Red", "Yellow"], deck=[KEEPER], rest="discards"
    )
    assert view(env)["buried"][:3].tolist() == [1 + Move.YELLOW, 1 + Move.RED, 0]
    assert all(pile(world, "buried") == ["Red", "Yellow"] for world in worlds(env))
    assert cards(play(env, DRAW, DRAW), 0, "known") == ["Red"]


def _reshuffled(*managers):
    """player_1 draws the last card; the second deck is all that is in no hand."""
    return play(game(*managers, turn=1, deck=[BRAZILIAN], rest="discards"), DRAW)


def test_the_second_deck_is_known_but_not_its_order():
    env = _reshuffled(manager(), manager(KEEPER, "Red"), manager(STRIKER))
    twins = worlds(env)
    assert all(sorted(pile(world, "deck")) == sorted(pile(env, "deck")) for world in twins)
    assert len({tuple(pile(world, "deck")) for world in twins}) == len(twins)
    assert {cards(world, 2, "hand")[0] for world in twins} == {KEEPER, STRIKER, BRAZILIAN, "Red"}
    assert f"so in hands: {KEEPER}, {STRIKER}, {BRAZILIAN}, Red." in env.describe("player_0")


def test_only_a_seat_that_drew_from_the_second_deck_can_hold_its_cards():
    env = play(_reshuffled(manager(), manager(KEEPER), manager(STRIKER)), DRAW)
    old = {KEEPER, STRIKER, BRAZILIAN}
    drawn = set()
    for world in worlds(env):
        assert set(cards(world, 2, "hand")) < old
        [new] = set(cards(world, 1, "hand")) - old
        drawn.add(new)
    assert len(drawn) > 15


def test_a_shown_special_card_does_not_tell_which_deck_it_came_from():
    def after_discarding_a_red(old, new):
        position = _reshuffled(
            manager(), manager(old), manager(*({"Red", KEEPER} - {old}))
        ).position()
        position["deck"].remove(new)
        position["deck"].insert(0, new)
        env = booked_v0.env(players=3)
        env.reset(options={"position": position})
        return shown(play(env, DRAW, "discard Red"), 0)

    assert after_discarding_a_red("Red", STRIKER) == after_discarding_a_red(KEEPER, "Red")


@pytest.mark.parametrize("move", [DRAW, "Red", "call GOOOAL!"])
def test_a_window_does_not_show_who_is_asked_or_has_passed(move):
    def opened(*hands):
        first = manager("Red", pitch=SEVEN)
        others = [manager(hand) for hand in hands]
        return play(game(first, *others, manager(pitch=[BRAZILIAN]), deck=["Yellow"]), move)

    early, late = opened(TRANSFER, "Yellow"), opened("Yellow", TRANSFER)
    passed = play(opened(TRANSFER, TRANSFER), "pass")
    assert [asked(env) for env in (early, late, passed)] == [1, 2, 2]
    for seat in (0, 3):
        assert shown(early, seat) == shown(late, seat) == shown(passed, seat)
    assert shown(late, 2) == shown(passed, 2)


def test_a_seat_that_the_call_has_passed_cannot_tell_how_far_it_has_gone():
    holder = manager(TRANSFER)
    env = play(game(manager(pitch=SEVEN), holder, manager("Red"), holder), "call GOOOAL!")
    before = shown(env, 2)
    assert shown(play(env, "pass"), 2) == before


def test_a_move_that_is_only_begun_is_seen_by_its_maker_alone():
    env = game(manager("Germany MID 6", "Germany MID 7"), manager(pitch=SEVEN))
    before, own = shown(env, 1), [shown(env, 0)[0]]
    for move in ("Tackle", f"target {KEEPER}"):
        assert shown(play(env, move), 1) == before
        own.append(shown(env, 0)[0])
        assert "begun" not in env.determinize("player_1", 0).position()
        assert legal(env.determinize("player_0", 0)) == legal(env)
    assert len(set(own)) == 3


def test_the_stack_is_seen_from_each_seat():
    env = game(manager("Red", "Play On"), manager(pitch=[KEEPER]), manager("Overturned"))
    assert view(play(env, "Red"))["goes_through"]
    seen = view(play(env, "Overturned"), "player_1")
    assert seen["stack_moves"][:3].tolist() == [1 + Move.OVERTURNED, 1 + Move.RED, 0]
    assert seen["stack_seats"][:2].tolist() == [2, 3]
    assert (seen["stack_targets"][:2].tolist(), seen["stack_victims"][:2].tolist()) == ([0, 1],) * 2
    assert (seen["attacking"].tolist(), seen["attacked"].tolist()) == ([0, 0, 1], [1, 0, 0])
    assert (np.flatnonzero(seen["at_stake"]).tolist(), seen["at_stake_rating"]) == ([0, 8], 8)
    assert not seen["goes_through"]


def test_squads_ratings_and_the_top_discard_are_summed_up():
    discards = ["England MID 7", "Red"]
    env = game(manager(pitch=[BRAZILIAN]), manager(pitch=SEVEN[:4]), discards=discards)
    seen = view(env)
    assert seen["squads"][:, :3].tolist() == [[0, 0, 1], [4, 0, 0]]
    assert (seen["progress"].tolist(), seen["behind"].tolist()) == ([1, 4], [26, 0])
    assert (np.flatnonzero(seen["top_discard"]).tolist(), seen["top_discard_rating"]) == (
        [1, 10],
        7,
    )
    seen = view(play(env, "draw from discards"))
    assert (np.flatnonzero(seen["top_discard"]).tolist(), seen["top_discard_rating"]) == ([13], 0)


@pytest.mark.parametrize("options", [{"players": 4}, {"players": 3, "deck": INSTANT_DECK}])
def test_knowledge_stays_true_when_play_goes_on_from_worlds_dealt_again_and_again(options):
    batch = booked_v0.batch(48, seed=0, **options)
    batch.reset()
    rules, rng = batch.game.rules, np.random.default_rng(0)
    redeal, look = rules.compiled(single_step.redeal), rules.compiled(single_step.look)
    views = np.empty((2, batch.game.layout.size(batch.game.seats)), dtype=np.uint8)
    mask = np.empty(1, dtype=batch.game.mask_dtype)
    vague = 0
    for _ in range(250):
        batch.playout(5)
        records = copy_of(batch.records)
        managers = records["managers"]
        vague += (managers["most_old"] + managers["most_new"] > managers["unknown"]).sum()
        for index, seat in enumerate(rng.integers(batch.game.seats, size=len(records)).tolist()):
            record = records[index : index + 1]
            look(copy_of(record), seat, views[0], mask)
            redeal(record, seat)
            look(record, seat, views[1], mask)
            assert np.array_equal(*views)
        check_invariants(batch.game, records)
        batch.resume(exported(batch.game, records))
    assert vague > 0
