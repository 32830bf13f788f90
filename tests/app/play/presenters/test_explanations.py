"""The table says what is open, what is waiting and who won, and asks for every part of a move."""

import itertools
import re

import numpy as np
import pytest

from tests.app.play.presenters.test_presenters import seat_two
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


def scripted(env, *names):
    wanted = [env.parse_action(name) for name in names]
    return lambda views: [next(one for one in wanted if views.action_mask[0, one])]


@pytest.mark.parametrize(
    ("module", "position", "moves", "words"),
    [
        (booked_v0, TACKLE, ["Tackle"], "Tackle, then aim at Spain GK 8, then discard Spain GK 6"),
        (
            card_battler_v0,
            {"hands": [["Goal Chance", "Maestro"], ["Catenaccio"]]},
            ["play Goal Chance", "play Maestro"],
            "Play Goal Chance, then play Maestro, then launch an attack of 4",
        ),
    ],
)
def test_a_hint_names_the_whole_move(module, position, moves, words):
    seated = seat_two(env := start(module, position))
    hint = seated.presenter.hint(env, seated.seat_view(), scripted(env, *moves), 0)
    assert (hint["text"], hint["action"]) == (words, env.parse_action(moves[0]))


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
    ("name", "ending", "reason"),
    [
        ("booked", "penalties", r"Total ratings: player_\d \d+, player_\d \d+\."),
        ("booked", "goal", r"The seven of \w+ stood after the call\."),
        ("card_battler", "full time", r"It ended \d+–\d+\."),
        ("card_battler", "shootout", r"It was level at (\d+)–\1, and the shoot-out ended .*"),
        ("champion", "hand emptied", r"Round wins: player_\d 4, player_\d [0-3]\."),
    ],
)
def test_a_finished_game_says_why(name, ending, reason):
    game = find_game(name).with_options()
    (batch := Batch(game, 500, seed=0, autoreset=False)).reset()
    batch.playout(100_000)
    row = [*map(game.ending_name, batch.records["ending"].tolist())].index(ending)
    shown = table_of(presenter_of(game), batch.env(row).records, 0, open_hands=False)
    assert re.fullmatch(reason, shown["reason"])
