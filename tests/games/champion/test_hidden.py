"""What each seat knows, when it forgets, and that nothing else shows."""

from collections import Counter

import numpy as np
import pytest

from tests.games.champion.helpers import stage, table
from tests.games.champion.listing import SMALLEST
from tests.play import legal, play, random_action, start, view
from touchline.envs import champion_v0
from touchline.envs.champion.render.text import cards_in

TOP = "Rams red 10"
SEEDS = range(40)


def shown(env, seat):
    agent = None if seat is None else f"player_{seat}"
    return env.describe(agent), agent and env.observe(agent)["observation"].tobytes()


def known(env, seat, holder):
    places = view(env, f"player_{seat}")["known"]
    return set(env.game.deck.names(cards_in(places[(holder - seat) % len(places)])))


def in_hands(env, seat):
    seen = view(env, f"player_{seat}")
    return env.game.deck.names(cards_in(seen["held_players"], seen["held_specials"]))


def holders(env, seat, card):
    """Where `card` turns up when the game is dealt again for `seat`; `None` is the piles."""
    worlds = [env.determinize(f"player_{seat}", seed).position()["hands"] for seed in SEEDS]
    return {next((i for i, cards in enumerate(hands) if card in cards), None) for hands in worlds}


def after_gift(face, receivers_cards, backs="team"):
    """player_0 has given Owls blue 8 to player_1, who has the turn."""
    giver = "red Agent, Owls blue 8, Bears green 1"
    env = table(
        giver, receivers_cards, "Bears red 5", "Hawks red 8", top=TOP, options={"backs": backs}
    )
    return play(env, "play red Agent", f"offer left 1 face {face}", "give Owls blue 8")


def give_on(env, card):
    return play(env, "play blue Agent", "offer left 1 face down", f"give {card}")


def test_a_card_given_face_up_is_known_to_all_and_stays_put():
    env = after_gift("up", "Owls red 9")
    assert [known(env, seat, 1) for seat in range(4)] == [{"Owls blue 8"}] * 4
    assert "holds: Owls blue 8" in env.describe()
    assert holders(env, 2, "Owls blue 8") == {1}


def test_a_card_given_face_down_is_known_to_giver_and_receiver_alone():
    env = after_gift("down", "Owls red 9")
    assert [known(env, seat, 1) for seat in range(4)] == [{"Owls blue 8"}, set(), set(), set()]
    assert "Owls blue 8" not in env.describe()
    assert holders(env, 0, "Owls blue 8") == {1}
    assert holders(env, 2, "Owls blue 8") == {1, None}


def test_a_card_given_on_face_down_is_lost_among_those_with_its_back():
    envs = [
        give_on(after_gift("down", "blue Agent, Owls red 9, Foxes red 6"), card)
        for card in ("Owls blue 8", "Owls red 9")
    ]
    for seat in (0, 3, None):
        assert shown(envs[0], seat) == shown(envs[1], seat)
    assert known(envs[0], 0, 1) == known(envs[0], 0, 2) == set()
    assert in_hands(envs[0], 0) == ["Owls blue 8"]
    assert holders(envs[0], 0, "Owls blue 8") == {1, 2}


def test_the_receiver_of_another_card_still_knows_the_one_that_stayed():
    env = give_on(after_gift("up", "blue Agent, Owls red 9, Foxes red 6"), "Owls red 9")
    assert (known(env, 2, 1), known(env, 3, 1)) == ({"Owls blue 8"}, set())


@pytest.mark.parametrize(("card", "holder"), [("Owls blue 8", 2), ("Foxes red 6", 1)])
def test_a_back_that_is_alone_in_the_hand_is_followed(card, holder):
    env = give_on(after_gift("down", "blue Agent, Foxes red 6, red Cup"), card)
    assert known(env, 0, holder) == {"Owls blue 8"}
    assert holders(env, 0, "Owls blue 8") == {holder}


@pytest.mark.parametrize(
    ("backs", "kept"), [("team", {"Owls blue 8"}), ("colour", set()), ("plain", set())]
)
def test_what_is_forgotten_follows_the_backs(backs, kept):
    env = give_on(after_gift("up", "blue Agent, Foxes blue 5, red Cup", backs), "Foxes blue 5")
    assert known(env, 0, 1) == kept


def test_a_known_card_that_is_played_is_no_longer_held():
    env = after_gift("up", "blue Agent, Owls red 9, Foxes red 6")
    play(env, "play Owls red 9", "play Owls blue 8")
    assert (known(env, 0, 1), in_hands(env, 0)) == (set(), [])


def test_an_offer_is_private_until_the_card_is_handed_over():
    env = play(table("red Agent, Owls blue 8, Owls red 9", None, None, top=TOP), "play red Agent")
    offered = play(env.clone(), "offer left 2 face down")
    assert [shown(offered, seat) for seat in (1, 2)] == [shown(env, seat) for seat in (1, 2)]
    assert "to give to player_2 face down" in offered.describe("player_0")
    assert offered.determinize("player_1", 0).position()["offer"] is None


def test_two_players_know_each_others_hands_at_a_reshuffle():
    cards = ["Owls red 9", "Bears red 5", "red Cup"]
    env = table("Hawks red 8", ", ".join(cards), top=TOP, rest="discards")
    play(env, "reshuffle", "draw A")
    assert known(env, 0, 1) == set(cards[:2])
    assert all(holders(env, 0, card) == {1} for card in cards)


def test_cards_held_at_a_reshuffle_never_turn_up_in_the_new_piles():
    others = ("Owls red 9, Bears red 5, red Cup", "Owls blue 8, blue Agent")
    env = play(table("Hawks red 8", *others, top=TOP, rest="discards"), "reshuffle")
    assert (known(env, 0, 1), known(env, 0, 2)) == ({"Bears red 5"}, set())
    assert holders(env, 0, "Owls red 9") == holders(env, 0, "red Cup") == {1, 2}


def test_one_copy_played_leaves_one_fewer_known_to_be_held():
    options = {"deck": {"specials": {"cup": 3}}}
    others = "red Cup, red Cup, Owls blue 8"
    env = table("Hawks red 8, red Cup", others, top=TOP, rest="discards", options=options)
    play(env, "reshuffle", "draw A", "pass", "play red Cup", "end turn")
    assert in_hands(env, 0) == ["Owls blue 8", "red Cup"]
    assert in_hands(env, 1) == ["Hawks red 8", "red Cup"]


def test_a_new_deal_wipes_what_was_known():
    env = table("red Agent, Owls blue 8", None, None, top=TOP)
    play(env, "play red Agent", "offer left 1 face up")
    assert (stage(env), in_hands(env, 0), in_hands(env, 2)) == ((0, "direction"), [], [])


def refereed(second, third):
    """Two Referees are laid against hands with the same backs."""
    referees = "red Referee, blue Referee, Owls blue 8"
    piles = [["Bears red 5"], ["Hawks red 8"]]
    env = table(referees, second, third, "Owls red 9", top=TOP, piles=piles)
    return play(env, "play red Referee", "play blue Referee")


def test_no_view_shows_which_victim_of_a_referee_is_asked():
    first, second = refereed("red Cup", "red Agent"), refereed("red Agent", "red Cup")
    assert (stage(first), stage(second)) == ((1, "answer_referee"), (2, "answer_referee"))
    for seat in (0, 3, None):
        assert shown(first, seat) == shown(second, seat)
    assert "Referee with a Cup" not in first.describe("player_3")


def test_a_victim_is_not_shown_that_the_one_before_passed():
    passed, unasked = (
        play(refereed("blue Cup", "red Cup"), "pass"),
        refereed("red Agent", "red Cup"),
    )
    assert shown(passed, 2) == shown(unasked, 2)


def test_passing_on_a_referee_looks_like_holding_no_cup():
    passed = play(refereed("red Cup", "blue Cup"), "pass", "pass")
    unasked = refereed("red Agent", "blue Agent")
    for seat in (0, 3, None):
        assert shown(passed, seat) == shown(unasked, seat)


def test_a_victim_of_a_goooal_looks_the_same_with_and_without_an_answer():
    piles = [["Bears red 5", "Bears blue 4"], ["Hawks red 8"]]
    envs = [
        table("red Goooal, Owls blue 8", card, "Owls red 9", top=TOP, piles=piles)
        for card in ("blue Goalkeeper", "blue Agent")
    ]
    for move in ("play red Goooal", "draw A"):
        with_answer, without = (play(env, move) for env in envs)
        for seat in (0, 2, None):
            assert shown(with_answer, seat) == shown(without, seat)


def test_a_seat_dealt_no_cup_in_a_copy_is_left_with_a_pass():
    env = refereed("red Cup", "red Agent")
    moves = [legal(env.determinize("player_3", seed)) for seed in SEEDS]
    assert {"pass"} in moves
    assert all("pass" in choice for choice in moves)


def test_cards_with_one_back_are_dealt_again_evenly():
    env = table("Hawks red 8", "Owls red 9", top=TOP, piles=[["Owls blue 8"], ["Bears red 5"]])
    worlds = [env.determinize("player_0", seed).position() for seed in range(300)]
    for cards in ([w["hands"][1][0] for w in worlds], [w["piles"][0][0] for w in worlds]):
        counts = Counter(cards)
        assert {name.split()[0] for name in counts} == {"Owls"}
        assert len(counts) == 5
        assert 35 < min(counts.values()) <= max(counts.values()) < 85


def give_face_down(env, offer, back):
    """Make the offer and give some card with that back; returns whether one could be named."""
    game = play(env, offer).game
    gifts = [move for move in sorted(legal(env)) if move.startswith("give")]
    alike = [
        move
        for move in gifts
        if game.deck.back(game.deck.find(move[5:]), game.config.backs) == back
    ]
    return bool(alike and play(env, alike[0]))


@pytest.mark.parametrize("backs", ["team", "colour", "plain"])
def test_what_an_onlooker_knows_after_a_gift_depends_on_nothing_hidden(backs):
    env, rng = start(champion_v0, **SMALLEST, backs=backs), np.random.default_rng(0)
    offer, compared, forgot = "offer left 1 face down", 0, 0
    while compared < 60:
        if env.over:
            env.reset()
        giver = stage(env)[0] if offer in legal(env) else None
        if giver is not None and view(env)["hand_players"].sum() > 1:
            onlooker = (giver + 2) % 3
            card = cards_in(view(env)["hand_players"])[0]
            back = env.game.deck.back(card, backs)
            worlds = [env.clone(), env.determinize(f"player_{onlooker}", compared)]
            given = all(offer in legal(w) and give_face_down(w, offer, back) for w in worlds)
            # Forced moves may follow, and they may differ between the worlds.
            if given and worlds[0].position()["news"] == worlds[1].position()["news"]:
                assert known(worlds[0], onlooker, giver) == known(worlds[1], onlooker, giver)
                assert in_hands(worlds[0], onlooker) == in_hands(worlds[1], onlooker)
                compared += 1
                forgot += known(worlds[0], onlooker, giver) < known(env, onlooker, giver)
        env.step(random_action(env, rng))
    assert forgot
