"""What each seat knows, and what it must not learn."""

import pytest

from tests.games.card_battler.helpers import (
    BOX,
    CHANCE,
    COUNTER,
    FOUL,
    NUTMEG,
    OVERLAP,
    PENALTY,
    SAVE,
    TACKLE,
    TIKI,
    defend,
    hand,
    lay,
    names,
    now,
    table,
)
from tests.play import play, view

AGENTS = ["player_0", "player_1", "player_2", "player_3"]
FILLER = TIKI


def knows(env, seat, holder):
    return names(view(env, AGENTS[seat])["known"][(holder - seat) % env.num_agents])


def shown(env, agent):
    numbers = agent and env.observe(agent)["observation"].tolist()
    return numbers, env.describe(agent)


def twin_tables(hands, seat, card):
    """Two tables that differ only in whether `card` is in a hand or under the Half-Time card."""
    hands = [[*cards, card] if index == seat else cards for index, cards in enumerate(hands)]
    holding = table(*hands, under_half_time=[FILLER])
    position = holding.position()
    position["hands"][seat].remove(card)
    position["hands"][seat].append(FILLER)
    position["under_half_time"][0] = card
    lacking = holding.clone()
    lacking.reset(options={"position": position})
    return holding, lacking


def test_a_nutmegged_card_is_known_to_its_victim_alone():
    env, other = twin_tables([[NUTMEG], [], [], []], 1, SAVE)
    for twin in (env, other):
        play(twin, "play Nutmeg on the left")
    assert [knows(env, seat, 0) for seat in (1, 2, 3)] == [[SAVE], [], []]
    assert names(view(env, "player_0")["exposed"][1]) == [SAVE]
    assert all(SAVE in hand(env.determinize("player_1", seed), 0) for seed in range(10))
    assert len({hand(env.determinize("player_3", seed), 0)[0] for seed in range(10)}) > 1
    for agent in ("player_2", "player_3", None):
        assert shown(env, agent) == shown(other, agent)


def test_playing_a_like_card_ends_the_knowledge():
    env = lay(table([NUTMEG, CHANCE, CHANCE], [CHANCE]), NUTMEG)
    assert knows(env, 1, 0) == [CHANCE]
    assert knows(lay(env, CHANCE), 1, 0) == []


def test_a_blind_take_ends_what_bystanders_knew_whichever_card_it_hit():
    known = [{"seat": seat, "holder": 1, "cards": [SAVE, BOX, BOX]} for seat in (0, 2, 3)]
    taken = set()
    for seed in range(20):
        env = table([NUTMEG], [SAVE, BOX, BOX, TACKLE], [], [], known=known, seed=seed)
        (card,) = hand(play(env, "play Nutmeg on the left"), 0)
        taken.add(card)
        assert knows(env, 2, 1) == knows(env, 3, 1) == [BOX]
        assert knows(env, 0, 1) == [held for held in hand(env, 1) if held != TACKLE]
    assert len(taken) == 3


def test_cards_seen_through_var_are_known_in_whoever_draws_them():
    env = lay(table([CHANCE], [], pile=[TACKLE, SAVE, PENALTY, BOX]), CHANCE)
    play(env, "play VAR", "keep first")
    assert not view(env, "player_0")["top"].any()
    assert view(env, "player_0")["peeked"].tolist() == [0, 2]
    assert env.determinize("player_1", 1).position()["pile"][:2] == [SAVE, PENALTY]
    assert env.determinize("player_0", 1).position()["pile"][:2] != [SAVE, PENALTY]
    play(env, f"play {TACKLE}", "pass", "substitute Attack to Defense", "end turn")
    assert (knows(env, 1, 0), knows(env, 0, 1)) == ([PENALTY], [])
    assert not view(env, "player_1")["top"].any()


def test_nobody_sees_which_card_var_keeps():
    env = play(lay(table([CHANCE], [], pile=[TACKLE, SAVE, BOX]), CHANCE), "play VAR")
    first, third = play(env.clone(), "keep first"), play(env, "keep third")
    assert shown(first, "player_0") == shown(third, "player_0")


def test_a_second_var_ends_the_first_ones_memory():
    env = lay(table([CHANCE], [COUNTER], pile=[TACKLE, SAVE, BOX]), CHANCE)
    play(
        env, "play VAR", "keep first", f"play {TACKLE}", f"play {COUNTER}", "play VAR", "keep third"
    )
    assert not view(env, "player_1")["top"].any()
    assert knows(env, 1, 0) == []


def test_the_unseen_half_of_extra_time_is_dealt_again():
    env = table([BOX], [BOX], period="extra first half", set_aside=[PENALTY])
    twins = [env.determinize("player_0", seed).position() for seed in range(20)]
    assert {PENALTY in twin["set_aside"] for twin in twins} == {True, False}


@pytest.mark.parametrize(
    ("hands", "seat", "card", "before"),
    [
        ([[CHANCE], [TACKLE]], 0, FOUL, [f"play {CHANCE}", f"play {TACKLE}"]),
        ([[CHANCE], [TACKLE]], 0, PENALTY, [f"play {CHANCE}", f"play {TACKLE}"]),
        ([[CHANCE, CHANCE], [FOUL]], 0, PENALTY, [f"play {CHANCE}"] * 2 + [f"foul {CHANCE}"]),
        ([[NUTMEG], [], [], [BOX]], 1, FOUL, ["play Nutmeg on the right"]),
    ],
)
def test_a_declined_window_leaves_no_trace(hands, seat, card, before):
    holding, lacking = twin_tables(hands, seat, card)
    for env in (holding, lacking):
        play(env, *before)
    assert holding.agent_selection == AGENTS[seat] != lacking.agent_selection
    play(holding, "pass")
    for agent in [*holding.agents, None]:
        assert (shown(holding, agent) == shown(lacking, agent)) == (agent != AGENTS[seat])


def test_the_counter_window_looks_the_same_with_or_without_the_card():
    holding, lacking = twin_tables([[CHANCE], [TACKLE, BOX]], 1, COUNTER)
    for env in (holding, lacking):
        defend(lay(env, CHANCE), TACKLE)
    assert shown(holding, "player_0") == shown(lacking, "player_0")
    assert shown(play(holding, "pass"), "player_0") == shown(play(lacking, "pass"), "player_0")


def test_nobody_else_sees_who_is_being_asked():
    env = play(table([NUTMEG], [FOUL], [], [FOUL]), "play Nutmeg on the left")
    second_asked = play(env.clone(), "pass")
    for agent in ("player_0", "player_2", None):
        assert shown(env, agent) == shown(second_asked, agent)
    env = lay(table([CHANCE, FOUL], [TACKLE]), CHANCE, TACKLE)
    assert env.describe() == play(env.clone(), "pass").describe()


def test_the_fouler_does_not_see_that_a_penalty_is_on_offer():
    holding, lacking = twin_tables([[CHANCE, CHANCE], [FOUL]], 0, PENALTY)
    for env in (holding, lacking):
        play(lay(env, CHANCE, CHANCE), f"foul {CHANCE}")
    assert now(holding) == ("fouled", 0)
    assert shown(holding, "player_1")[0] == shown(lacking, "player_1")[0]
    assert holding.describe() == lacking.describe()


def after_a_take(taken):
    """player_2 knew a Penalty! and both Saves in the hand that player_0 has taken a card from."""
    held = [PENALTY, SAVE, SAVE, TACKLE]
    known = [{"seat": 2, "holder": 1, "cards": held[:3]}]
    for seed in range(50):
        env = table([NUTMEG, CHANCE], held, [BOX], [BOX, BOX], known=known, seed=seed)
        if taken in hand(play(env, "play Nutmeg on the left"), 0):
            return env
    pytest.fail(f"no seed takes the {taken}")


def dealt(env, seat):
    """The Saves and the Penalty! of the first two hands, when dealt again for `seat`."""
    worlds = [env.determinize(AGENTS[seat], seed).position()["hands"] for seed in range(60)]
    return {tuple((held.count(SAVE), held.count(PENALTY)) for held in w[:2]) for w in worlds}


@pytest.mark.parametrize("taken", [PENALTY, SAVE, TACKLE])
def test_a_blind_take_moves_at_most_one_known_card_and_only_to_the_taker(taken):
    env = after_a_take(taken)
    expected = {((0, 0), (2, 1)), ((1, 0), (1, 1)), ((0, 1), (2, 0))}
    assert dealt(env, 2) == expected
    assert "Save" not in str(env.determinize("player_3", 0).position()["trail"])
    env.reset(options={"position": env.position()})
    assert dealt(env, 2) == expected


def test_a_known_card_that_the_taker_shows_leaves_the_others_with_the_victim():
    known = [{"seat": 2, "holder": 1, "cards": [OVERLAP, OVERLAP, PENALTY]}]
    hands = [NUTMEG, CHANCE, CHANCE], [OVERLAP, OVERLAP, PENALTY], [BOX], [BOX]
    envs = (table(*hands, known=known, seed=seed, home="1-1-3") for seed in range(50))
    env = next(env for env in envs if OVERLAP in hand(play(env, "play Nutmeg on the left"), 0))
    lay(play(env, "pass", "pass"), OVERLAP)
    assert knows(env, 2, 1) == [OVERLAP]
    assert all(hand(env.determinize("player_2", n), 1) == [OVERLAP, PENALTY] for n in range(20))
