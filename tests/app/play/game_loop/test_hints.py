"""A hint is a whole move, ranks first among those shown, and never undoes an earlier one."""

import re

import numpy as np
import pytest

from tests.app.play.presenters.test_explanations import TACKLE
from tests.app.play.presenters.test_presenters import hint_from
from tests.app.play.rooms.test_replay_viewer import FLICK, LAST_CHANCE
from tests.play import play, start
from touchline.agents import load_agent
from touchline.arena.chances import Chances
from touchline.envs import booked_v0, card_battler_v0, champion_v0, fito_football_v0
from touchline.play.game_loop import hints
from touchline.play.game_loop.hints import Adviser, Coach, best_of
from touchline.play.presenters import presenter_of

BATCH = {"hands": [["Goal Chance", "Maestro"], ["Catenaccio"]]}


def scripted(env, *names):
    wanted = [env.parse_action(name) for name in names]
    return lambda views: [next(one for one in wanted if views.action_mask[0, one])]


@pytest.mark.parametrize(
    ("module", "position", "moves", "words"),
    [
        (
            booked_v0,
            TACKLE,
            ["Tackle"],
            "Tackle, then aim at player_1's Spain GK 8, then discard Spain GK 6",
        ),
        (
            card_battler_v0,
            BATCH,
            ["play Goal Chance", "play Maestro"],
            "Play Goal Chance, then play Maestro, then launch an attack of 4",
        ),
    ],
)
def test_a_hint_names_the_whole_move(module, position, moves, words):
    hint = hint_from(scripted(env := start(module, position), *moves), env)
    assert (hint["text"], hint["action"]) == (words, env.parse_action(moves[0]))


def test_partway_through_an_advised_move_the_hint_is_the_rest_of_it():
    env = start(card_battler_v0, BATCH)
    coach = Coach(presenter_of(env.game), 0)
    coach.hint(env, Adviser("mine", scripted(env, "play Goal Chance", "play Maestro"), None), 1)
    fickle = scripted(play(env, "play Goal Chance"), "launch")
    said = [coach.hint(env, Adviser(name, fickle, None), 2)["text"] for name in ("mine", "other")]
    assert said == ["Play Maestro, then launch an attack of 4", "Launch an attack of 2"]


FORMED = {**BATCH, "teams": [{"formation": "2-1-2"}, {}]}
ONE_DISCARD = {"managers": [{"hand": ["Spain GK 6"]}, {"hand": []}], "discards": ["Spain GK 8"]}
THERE = "substitute Defense to Attack"


@pytest.mark.parametrize("with_chances", [False, True])
@pytest.mark.parametrize(
    ("module", "position", "there", "back"),
    [
        (card_battler_v0, FORMED, THERE, ["substitute Attack to Defense"]),
        (card_battler_v0, FORMED, THERE, ["play Formation Switch", "formation 2-1-2"]),
        (booked_v0, ONE_DISCARD, "draw from discards", ["discard Spain GK 8"]),
        (booked_v0, ONE_DISCARD, "discard Spain GK 6", ["draw from discards"]),
    ],
)
def test_no_hint_undoes_an_earlier_one(module, position, there, back, with_chances, monkeypatch):
    monkeypatch.setattr(hints, "DEALS", 4)
    env = start(module, position)
    coach, chances = Coach(presenter_of(env.game), 0), Chances(env.game) if with_chances else None
    coach.hint(env, Adviser("first", scripted(env, there), None), 1)
    undoing = scripted(play(env, there), *back)
    hint = coach.hint(env, Adviser("second", undoing, chances), 2)
    mending = hint_from(undoing, env)  # of a move that was the person's own idea
    assert mending["action"] == env.parse_action(back[0])
    assert mending["text"] not in [one["text"] for one in (hint, *hint.get("others", ()))]
    assert ("action" in hint) == with_chances


def test_only_a_clear_lead_displaces_the_advisers_move():
    rng = np.random.default_rng(0)
    own, lucky = rng.random((2, 250)) < [[0.5], [0.52]]
    better = own | (rng.random(250) < 0.2)
    assert lucky.mean() > own.mean()
    assert best_of(np.array([own, lucky], float)) == 0
    assert best_of(np.array([own, lucky, better], float)) == 2


def test_no_other_move_shows_a_chance_as_high_as_the_advice(monkeypatch):
    monkeypatch.setattr(hints, "DEALS", 60)
    env, kinds = start(card_battler_v0, seed=1), set()
    coaches = [Coach(presenter_of(env.game), seat) for seat in range(2)]
    adviser = Adviser("random", load_agent("random", env.game), Chances(env.game))
    for seed in range(25):
        hint = coaches[env.records[0]["seat"]].hint(env, adviser, seed)
        shown = [other["chance"] for other in hint["others"]]
        kinds |= {chance is None for chance in shown}
        assert all(chance is None or chance < hint["chance"] - 0.01 for chance in shown)
        env.step(hint["action"])
    assert kinds == {True, False}


@pytest.mark.parametrize("module", [card_battler_v0, champion_v0, booked_v0])
def test_a_hint_and_its_chances_are_the_same_whatever_the_hidden_cards(module, monkeypatch):
    monkeypatch.setattr(hints, "DEALS", 8)
    env = start(module, seed=2)
    adviser = Adviser("random", load_agent("random", env.game), Chances(env.game))
    for seed in range(8):
        twin = env.determinize(env.agent_selection, seed + 100)
        coaches = [Coach(presenter_of(env.game), env.records[0]["seat"]) for _ in range(2)]
        hint = coaches[0].hint(env, adviser, seed)
        assert hint == coaches[1].hint(twin, adviser, seed)
        env.step(hint["action"])


@pytest.mark.parametrize("actions", ["discrete", "continuous"])
def test_a_poor_flick_gives_way_and_every_move_compared_is_a_whole_flick(actions):
    env = start(fito_football_v0, LAST_CHANCE, actions=actions)
    away = np.array([[-0.73, 1, -0.8, 0, 0]], np.float32)
    poor = (lambda _: away) if env.game.vector else scripted(env, "disk 2", "bearing 0", "power 10")
    hint = Coach(presenter_of(env.game), 0).hint(env, Adviser("poor", poor, Chances(env.game)), 1)
    assert (hint["piece"], len(hint["others"])) == (7, 2)
    flicks = [other for other in hint["others"] if not other["text"].startswith("Wait")]
    assert [other["chance"] for other in flicks if other["piece"] == 1] == [0.5]
    for move in (hint, *flicks):
        assert re.fullmatch(FLICK, move["text"])
        assert np.linalg.norm(move["direction"]) == pytest.approx(1)
