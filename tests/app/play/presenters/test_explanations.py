"""The table says what is open, what is waiting and who won, and asks for every part of a move."""

import itertools
import re

import numpy as np
import pytest

from tests.app.play.presenters.test_presenters import seat_two
from tests.games.champion.test_winning import LIONS
from tests.play import legal_actions, play, random_action, start
from touchline.envs import booked_v0, card_battler_v0, champion_v0
from touchline.envs.catalog import find_game
from touchline.envs.core.batch import Batch
from touchline.play.game_loop.loop import deal
from touchline.play.game_loop.seated_player import SeatedPlayers, table_of
from touchline.play.presenters import presenter_of

TACKLE = {"managers": [{"hand": ["Spain GK 6", "Yellow"]}, {"hand": [], "pitch": ["Spain GK 8"]}]}


def test_a_tackle_with_one_matching_player_asks_for_both_players_and_can_be_taken_back():
    env = start(booked_v0, TACKLE)
    seated, before = seat_two(env), env.position()
    parts = [
        env.parse_action(name) for name in ("Tackle", "target Spain GK 8", "discard Spain GK 6")
    ]
    for chosen, asked in itertools.pairwise(parts):
        assert {viewer for one in seated.choose(chosen) for viewer in one.messages} <= {0}
        assert (seated.question()["legal"], seated.question()["take_back"]) == ([asked], True)
    assert seated.question()["prompt"] == "Discard the player who tackles Spain GK 8."
    seated.take_back()
    assert (seated.question()["legal"], seated.env.position()) == ([parts[1]], before)
    seated.choose(parts[1])
    told = [one.messages[1].get("text") for one in seated.choose(parts[2]) if 1 in one.messages]
    assert "player_0 tackles Spain GK 8 with Spain GK 6." in told
    assert seated.actions == parts[:1]


NAMED = {
    "Counter-Attack": "play Counter-Attack",
    "lay a card": "play ",
    "play Penalty!": "play Penalty!",
    "foul a card": "foul",
    "concede": "concede",
}


@pytest.mark.parametrize("seats", [2, 4])
def test_card_battler_names_only_open_moves_and_no_button_is_a_bare_pass(seats):
    game, rng = find_game("card_battler").with_options(players=seats), np.random.default_rng(0)
    env, presenter, passes = deal(game, 0), presenter_of(game), set()
    for step in range(1200):
        ask = SeatedPlayers(presenter, env, []).question()
        names = [game.action_names[action] for action in legal_actions(env)]
        for words, move in NAMED.items():
            if words.casefold() in ask["prompt"].casefold():
                assert any(name.startswith(move) for name in names), ask["prompt"]
        passes |= {
            one["label"] for one in ask["buttons"] if game.action_names[one["action"]] == "pass"
        }
        env.step(random_action(env, rng))
        if env.over:
            env.reset(seed=step)
    assert "Pass" not in passes
    assert len(passes) >= 4


def test_a_waiting_penalty_is_no_defence_and_a_partner_is_named():
    hands = [["What a Screamer!", "Penalty!"], ["Miraculous Save", "Catenaccio"]]
    moves = "play What a Screamer!", "play Catenaccio", "defend", "play Penalty!"
    table = seat_two(play(start(card_battler_v0, {"hands": hands}), *moves))._shown[1]
    (zone,) = [
        one for one in table["middle"] if any(c.get("title") == "Penalty!" for c in one["cards"])
    ]
    assert (zone["label"], zone.get("value")) == ("player_0: waiting", None)
    table = seat_two(start(card_battler_v0, players=4))._shown[1]
    assert [panel["seat"] for panel in table["seats"] if panel["partner"]] == [3]


def test_a_round_of_champion_ends_on_the_winners_empty_hand_before_the_next_deal():
    hands = [["Owls red 9"], ["blue Agent", "green Cup"]]
    seated = seat_two(env := start(champion_v0, {"hands": hands, "top": "Rams red 10"}))
    told = [one.messages[1] for one in seated.choose(env.parse_action("play Owls red 9"))]
    played, ended, banner, dealt, *_, fresh = told
    assert (banner["banner"], dealt["text"]) == ("player_0 wins the round", "player_0 deals.")
    assert banner["reason"]
    assert [len(panel["hand"]) for panel in ended["seats"]] == [2, 0]
    assert ended["middle"][1]["cards"][0]["name"] == played["card"]["name"]
    assert (ended["result"], ended["seats"][1]["stars"]) == (None, fresh["seats"][1]["stars"])


@pytest.mark.parametrize(
    ("rest", "wins", "shown"),
    [(["blue Agent"], 0, [1]), ([], 0, [1, 2]), (["blue Agent"], 3, [4]), ([], 2, [3, 4])],
)
def test_each_win_of_champion_is_on_the_table_under_its_banner(rest, wins, shown):
    position = {"hands": [[LIONS[4], *rest], ["green Cup"]], "placed": [LIONS[:4]], "wins": [wins]}
    seated = seat_two(env := start(champion_v0, position))
    told = [one.messages.get(0, {}) for one in seated.choose(env.parse_action("place player 5"))]
    under = [table for table, news in itertools.pairwise(told) if news.get("banner")]
    assert [table["seats"][0]["stars"][0] for table in under] == shown
    for table in under:
        assert [card["absent"] for card in table["seats"][0]["zones"][0]["cards"]] == [False] * 5


def test_after_an_agent_the_cards_to_give_are_in_reach_and_say_how():
    hands = [["red Agent", LIONS[1], "green Referee"], ["green Cup"]]
    seated = seat_two(
        play(start(champion_v0, {"hands": hands, "top": "red Cup"}), "play red Agent")
    )
    ask, names = seated.question(), [card["name"] for card in seated._shown[0]["seats"][0]["hand"]]
    assert [names[index] for index in ask["in_reach"]] == [LIONS[1]]
    assert ask["why_not"][names.index(LIONS[1])].startswith("To give it away")


def test_every_card_without_a_number_says_what_it_does():
    specials = [f"red {name}" for name in ("Referee", "Goooal", "Goalkeeper", "Agent", "Cup")]
    hand = seat_two(start(champion_v0, {"hands": [specials]}))._shown[0]["seats"][0]["hand"]
    bench = seat_two(start(card_battler_v0))._shown[0]["seats"][0]["zones"][1]["cards"]
    for key in ("footer", "about"):
        assert len({card[key] for card in hand + bench}) == 9


@pytest.mark.parametrize(
    ("module", "position", "moves", "prompt"),
    [
        (
            card_battler_v0,
            {"hands": [["Goal Chance"] * 8, ["Maestro"]], "pile": ["Maestro"]},
            ["pass"],
            "Discard 2 cards, down to the hand limit of 7.",
        ),
        (
            booked_v0,
            {"managers": [{"hand": ["Yellow"] * 7 + ["Red"]}], "phase": "hand_limit"}
            | {"actions_left": 0},
            [],
            "Discard 1 card, down to the limit of 7.",
        ),
        (
            champion_v0,
            {"hands": [["red Goooal", LIONS[1]], ["green Cup"]], "top": "red Cup"},
            ["play red Goooal", "draw A"],
            "Draw for the Goooal: 2 cards to go.",
        ),
    ],
)
def test_a_prompt_counts_the_cards_that_are_due(module, position, moves, prompt):
    assert seat_two(play(start(module, position), *moves)).question()["prompt"].startswith(prompt)


def test_a_signal_says_what_it_is_about_and_no_label_points_at_a_place():
    game, rng = find_game("card_battler").with_options(players=4), np.random.default_rng(0)
    env, presenter, prompts, labels = deal(game, 0), presenter_of(game), set(), set()
    for step in range(600):
        seated = SeatedPlayers(presenter, env, [])
        prompts.add(re.sub(r"\d+", "N", seated.question()["prompt"].partition(".")[0]))
        labels |= {presenter.label(seated.seat_view(), one) for one in legal_actions(env)}
        env.step(random_action(env, rng))
        if env.over:
            env.reset(seed=step)
    about = {one.partition(" about ")[2] for one in prompts if one.startswith("Signal")}
    assert about == {"your attack", "your defence against N"}
    assert {f"Play Nutmeg on player_{seat}" for seat in range(4)} <= labels
    assert [one for one in labels if one.startswith("Keep ")]
    assert not [one for one in labels if re.search("on the|first|second|third", one)]


@pytest.mark.parametrize(
    ("name", "ending", "reason"),
    [
        ("booked", "penalties", r"Total ratings: \d+ for player_\d, \d+ for player_\d\."),
        ("booked", "goal", r"The seven of \w+ stood after the call\."),
        ("card_battler", "full time", r"It ended \d+–\d+\."),
        ("card_battler", "shootout", r"It was level at (\d+)–\1, and the shoot-out ended .*"),
        ("champion", "hand emptied", r"Round wins: 4 for player_\d, [0-3] for player_\d\."),
    ],
)
def test_a_finished_game_says_why(name, ending, reason):
    game = find_game(name).with_options()
    (batch := Batch(game, 500, seed=0, autoreset=False)).reset()
    batch.playout(100_000)
    row = [*map(game.ending_name, batch.records["ending"].tolist())].index(ending)
    shown = table_of(presenter_of(game), batch.env(row).records, 0, open_hands=False)
    assert re.fullmatch(reason, shown["reason"])
