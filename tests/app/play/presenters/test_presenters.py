"""What the page is given can reach every legal move, and a gesture does what it shows."""

import json
import math

import numpy as np
import pytest

from tests.play import legal_actions, play, random_action, start
from touchline.agents import Views, load_agent
from touchline.arena.replay import Replay
from touchline.envs import booked_v0, card_battler_v0, champion_v0, fito_football_v0
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import ActionError
from touchline.envs.core.moves import Freehand
from touchline.play.game_loop.hints import Adviser, Coach
from touchline.play.game_loop.loop import deal
from touchline.play.game_loop.seated_player import SeatedPlayers
from touchline.play.presenters import presenter_of
from touchline.play.presenters.single_moves import Part
from touchline.play.requests import Move


def seat_two(env):
    seated = SeatedPlayers(presenter_of(env.game), env, [0, 1])
    seated.opening()
    return seated


def hint_from(agent, env):
    coach = Coach(presenter_of(env.game), int(env.records[0]["seat"]))
    return coach.hint(env, Adviser("mine", agent, None), 1)


def moves_on_cards(table):
    zones = [*table["middle"], *(zone for seat in table["seats"] for zone in seat["zones"])]
    cards = [*table["seats"][0]["hand"], *(card for zone in zones for card in zone["cards"])]
    return {move["action"] for card in cards for move in card.get("moves", ())}


@pytest.mark.parametrize(
    ("name", "options", "on_buttons"),
    [
        ("booked", {"players": 6}, {"Tackle", "call", "pass", "end"}),
        ("champion", {"players": 6}, {"go", "offer", "pass", "end", "reshuffle"}),
        ("champion", {"backs": "colour"}, {"offer", "pass", "end", "reshuffle"}),
        (
            "card_battler",
            {"players": 4, "tiebreak": "shootout"},
            {"formation", "signal", "pass", "end", "launch", "defend", "concede"},
        ),
    ],
)
def test_every_legal_move_is_a_card_or_a_button(name, options, on_buttons):
    game, rng = find_game(name).with_options(**options), np.random.default_rng(0)
    env, presenter = deal(game, 0), presenter_of(game)
    kinds = set()
    for step in range(3000):
        env.step(random_action(env, rng))
        if env.over:
            env.reset(seed=step)
        kind = frozenset(game.action_names[action].split()[0] for action in legal_actions(env))
        if kind in kinds:
            continue
        kinds.add(kind)
        seated = SeatedPlayers(presenter, env, [])
        ask, table = json.loads(
            json.dumps([seated.question(), presenter.table(seated.seat_view())])
        )
        buttons = {button["action"] for button in ask["buttons"]}
        assert buttons | (moves_on_cards(table) & set(ask["legal"])) == set(legal_actions(env))
        assert {game.action_names[action].split()[0] for action in buttons} <= on_buttons
        assert ask["prompt"]
        for held, reason in zip(table["seats"][0]["hand"], ask["why_not"], strict=True):
            assert bool(reason) != any(one["action"] in ask["legal"] for one in held["moves"])


def test_a_begun_move_can_be_taken_back_until_the_table_has_seen_it():
    pitch = ["Spain GK 8", "Spain GK 6"]
    env = start(
        booked_v0, {"managers": [{"hand": ["Red", "Yellow"]}, {"hand": [], "pitch": pitch}]}
    )
    seated, before = seat_two(env), env.position()
    assert not seated.question()["take_back"]
    updates = seated.play(env.parse_action("Red"))
    assert seated.question()["take_back"]
    updates += seated.take_back()
    assert (seated.env.position(), seated.actions) == (before, [])
    assert {viewer for update in updates for viewer in update.messages} <= {0}
    for move in ("Red", "target Spain GK 8"):
        seated.play(env.parse_action(move))
    with pytest.raises(ActionError, match="nothing to take back"):
        seated.take_back()


@pytest.mark.parametrize("backs", ["team", "colour", "plain"])
def test_an_empty_pile_shows_no_back(backs):
    position = {"piles": [[], ["red Cup"]], "rest": "discards"}
    seated = seat_two(start(champion_v0, position, backs=backs))
    empty, _, other = seated._shown[0]["middle"]
    assert (empty["size"], empty["cards"]) == (0, [])
    assert [card["name"] for card in other["cards"]] == ["Pile B, plain back"]


def test_a_prompt_names_a_save_which_has_no_value():
    hands = [["What a Screamer!", "Penalty!"], ["Miraculous Save", "Maestro"]]
    env = play(start(card_battler_v0, {"hands": hands}), "play What a Screamer!")
    assert seat_two(env).question()["prompt"].startswith("Defend against 4: you have 0 so far.")
    play(env, "play Miraculous Save")
    assert seat_two(env).question()["prompt"].startswith("Defend against 4: you have a Save so")
    play(env, "defend")
    assert seat_two(env).question()["prompt"].startswith("They have a Save against 4.")


def gesture(seated, **move):
    return [update for a in seated.actions_for(Move(**move)) for update in seated.play(a)]


def pieces(seated, seat):
    table = seated._shown[seat]
    return {piece["id"]: np.array([piece["x"], piece["y"]]) for piece in table["pieces"]}


@pytest.mark.parametrize("actions", ["discrete", "continuous"])
@pytest.mark.parametrize(("seat", "half"), [(0, 1), (0, 2), (1, 1)])
@pytest.mark.parametrize("degrees", [0, 1.37, -3, 61.5, 180, -135.25])
def test_a_flick_goes_exactly_where_it_is_aimed(actions, seat, half, degrees):
    ahead = 1 if (seat == 0) == (half == 1) else -1
    disks = {"disks": {"9": [-20 * ahead, 0]}}
    position = {"half": half, "to_act": seat, "die": [0, 0], f"player_{seat}": disks}
    env = start(fito_football_v0, position, noise=0, actions=actions)
    seated, body = seat_two(env), 12 * seat + 8
    way = np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    start_spot = pieces(seated, seat)[body]
    motion = gesture(seated, piece=body, direction=tuple(5 * way), power=0.137, spin=0.4)[0]
    shot = env.records[0]["last_shot"]
    assert ahead * np.array([shot["vx"], shot["vy"]]) == pytest.approx(41.1 * way, abs=1e-3)
    assert shot["spin"] == pytest.approx(0.4 * 41.1 / 2.25, rel=1e-4)
    for viewer, turn in ((seat, 1), (1 - seat, -1)):
        path = np.array(motion.messages[viewer]["paths"][body])[:, :2]
        assert path[0] == pytest.approx(turn * start_spot, abs=0.01)
        assert path[-1] == pytest.approx(pieces(seated, viewer)[body], abs=0.01)


def test_a_set_up_lands_where_it_was_dragged_and_a_preset_keeps_its_name():
    seated = seat_two(start(fito_football_v0))
    spots = [(-7.13 * n, 4.21 * n - 20) for n in range(1, 11)]
    gesture(seated, spots=spots)
    placed = np.array([pieces(seated, 0)[body] for body in range(1, 11)])
    assert placed == pytest.approx(np.array(spots), abs=0.002)
    preset = seated.question()["gesture"]["presets"][6]
    updates = gesture(seated, spots=preset["spots"])
    assert updates[0].messages[0]["text"] == f"player_1 sets up in {preset['name']}."


@pytest.mark.parametrize(
    ("spot", "cause"),
    [
        ((-73, 0), "disk 11 is in the small area"),
        ((-8, -15), "disks 2 and 11 touch"),
        ((-2.5, 0), "disk 11 touches the die"),
        ((-79, 12), "disk 11 touches the goal"),
        ((-1, 30), "disk 11 is not wholly inside your half"),
        ((20, 20), "disk 11 is not wholly inside your half"),
    ],
)
def test_a_set_up_that_the_rules_would_move_is_refused(spot, cause):
    seated = seat_two(start(fito_football_v0))
    before, spots = seated.env.position(), [(-7.13 * n, 4.21 * n - 20) for n in range(1, 10)]
    with pytest.raises(ActionError, match=cause):
        gesture(seated, spots=[*spots, spot])
    assert seated.env.position() == before


@pytest.mark.parametrize(("seat", "half"), [(0, 1), (0, 2), (1, 1)])
def test_a_set_up_is_refused_exactly_if_the_rules_would_move_a_disk(seat, half):
    env, rng, verdicts = start(fito_football_v0), np.random.default_rng(0), set()
    if half == 2:
        env = play(start(fito_football_v0, {"clock": 359}), "wait")
    if env.agent_selection != f"player_{seat}":
        play(env, "formation press")
    presenter = presenter_of(env.game)
    for _ in range(60):
        move = Move(spots=rng.uniform((-80, -53), (0, 53), (10, 2)).tolist())
        trial = SeatedPlayers(presenter, env.clone(), [])
        for action in presenter.actions(trial.seat_view(), move):
            trial.env.step(action)
        placed = np.transpose([trial.env.records[0][f"set_up_{axis}"][seat] for axis in "xy"])
        verdicts.add(stays := np.allclose(placed, move.spots, atol=1e-4))
        assert (presenter.objection(env.records, move) is None) == stays
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("position", "piece", "reason"),
    [
        ({"phase": "corner", "die": [80, 53]}, 7, "wholly off the pitch"),
        ({"phase": "corner", "die": [80, -53], "to_act": 1, "half": 2}, 13, "wholly off the pitch"),
        ({"phase": "free kick", "die": [71, 2]}, 7, "small area"),
        ({"phase": "foul", "chosen": 4, "die": [66, 8], "to_act": 1}, 15, "small area"),
        ({"phase": "throw-in", "die": [10, 53]}, 24, "into the pitch"),
        ({"phase": "throw-in", "die": [10, 53], "to_act": 1}, 24, "into the pitch"),
    ],
)
def test_a_bearing_is_shown_as_legal_and_played_as_chosen_or_else_refused(position, piece, reason):
    env, verdicts = start(fito_football_v0, position, noise=0), set()
    bounds = seat_two(env).question()["bounds"]
    assert reason in bounds["reason"]
    for degrees in range(0, 360, 5):
        way = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        seated, move = seat_two(env.clone()), Move(piece=piece, direction=way, power=0.2)
        seat = seated.seat
        (vector,) = seated.presenter.actions(seated.seat_view(), move)
        part = Part(env.records, tuple(vector.vector), False, env.records)
        made = seated.presenter.explain([part])  # what the rules make of it
        went = made.get("direction") or made["spots"][0] - pieces(seated, seat)[24]
        as_chosen = np.allclose(went / np.linalg.norm(went), way, atol=1e-3)
        verdicts.add(as_chosen)
        if degrees % 180 or piece != 24:  # rounding decides a throw that is along the line
            arcs = bounds["arcs"][piece]
            assert any((degrees - low) % 360 <= high - low for low, high in arcs) == as_chosen
        assert (seated.presenter.objection(env.records, move) is None) == as_chosen
        if not as_chosen:
            with pytest.raises(ActionError, match=reason):
                seated.actions_for(move)
    assert verdicts == {True, False}


def test_a_set_piece_is_placed_off_the_clock_and_then_flicked_on_it():
    seated = seat_two(start(fito_football_v0, {"phase": "corner", "die": [80, 53]}))
    ring = seated.question()["gesture"]
    assert seated.presenter.time_limit(seated.seat_view()) is None
    gesture(seated, piece=7, direction=(3, 4))
    distance = ring["distances"][ring["pieces"].index(7)]
    assert pieces(seated, 0)[7] == pytest.approx((80 + 0.6 * distance, 53 + 0.8 * distance), 1e-4)
    assert seated.question()["gesture"] == {"kind": "shot", "pieces": [7], "spin": True}
    assert seated.presenter.time_limit(seated.seat_view())[0] == 15
    for bad in (
        {"piece": 8, "direction": (1, 0)},
        {"piece": 7, "direction": (0, 0)},
        {"action": 3},
    ):
        with pytest.raises(ActionError):
            seated.actions_for(Move(**bad))


@pytest.mark.parametrize("actions", ["discrete", "continuous"])
@pytest.mark.parametrize(
    "position", [{"die": [30, 9]}, {"phase": "throw-in", "die": [10, 53], "to_act": 1, "half": 2}]
)
def test_following_a_hint_plays_the_agents_own_shot(actions, position):
    env = start(fito_football_v0, position, noise=0, actions=actions)
    seated, before = seat_two(env.clone()), env.position()

    def agent(views):  # the same choice whatever the seed
        views.seeds[:] = 1
        return load_agent("heuristic", env.game)(views)

    hint = hint_from(agent, seated.env)
    assert seated.env.position() == before
    gesture(seated, **{key: hint[key] for key in ("piece", "direction", "power")})
    while not env.records[0]["flicks"] + env.records[0]["throws"]:
        env.step(agent(Views.of(env, 0))[0])
    own, hinted = (played.records[0]["last_shot"] for played in (env, seated.env))
    assert own["body"] == hinted["body"]
    assert (hinted["vx"], hinted["vy"]) == pytest.approx((own["vx"], own["vy"]), abs=2)


@pytest.mark.parametrize(("spin", "words"), [(0.6, "60% right"), (-1, "100% left")])
def test_a_hint_gives_spin_as_the_strike_slider_does(spin, words):
    seated = seat_two(start(fito_football_v0, {"die": [30, 9]}, actions="continuous"))
    vectors = np.array([[0, 0, 0, spin, 0]], dtype=np.float32)
    hint = hint_from(lambda views: vectors, seated.env)
    aim = math.degrees(math.atan2(*(pieces(seated, 0)[24] - pieces(seated, 0)[5])[::-1]))
    assert hint["text"] == f"Flick disk 6 at 50%, aim {aim:.1f}°, struck {words} of centre"


def test_a_freehand_vector_is_checked_like_any_action():
    env = play(start(fito_football_v0), "formation wall")
    before = env.position()
    for bad in ([0] * 4, [0, 0, 2, 0, 0], [0, math.nan, 0, 0, 0], "disk 1"):
        with pytest.raises(ActionError):
            env.step(Freehand(bad))
    with pytest.raises(ActionError):
        env.step([0.0] * 5)
    assert env.position() == before
    with pytest.raises(ActionError, match="no continuous form"):
        start(booked_v0).step(Freehand([0.0]))
    mixed = Replay.of(env.game, 0, [0, Freehand([0.25, 0, 0, 0, 0])])
    stored = Replay.from_json(mixed.to_json()).actions
    assert stored == (0, (0.25, 0, 0, 0, 0))
    assert env.action_name(stored[1]).startswith("disk=0.25 aim=0.0")
    assert tuple(env.parse_action(env.action_name(stored[1])).vector) == stored[1]
