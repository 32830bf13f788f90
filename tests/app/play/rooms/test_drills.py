"""A person tries a game's drills, which a browser can choose only by name."""

import json

import numpy as np
import pytest

from tests.app.play.client import all_games, in_a_loop, play_server
from tests.app.play.presenters.test_presenters import gesture, pieces, seat_two
from tests.app.play.rooms.test_rooms import ask_or_end, replay_of
from touchline.agents import load_agent
from touchline.arena.chances import Chances
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import ActionError
from touchline.envs.fito_football.pitch import body_of
from touchline.play.game_loop import hints
from touchline.play.game_loop.hints import Adviser, Coach
from touchline.play.game_loop.loop import deal
from touchline.play.requests import GameChoice
from touchline.play.rooms.lobby import Lobby
from touchline.play.rooms.replay_viewer import ReplayViewer

FITO = find_game("fito_football")
CARD_DRILLS = [
    (one.name, name) for one in all_games() for name in one.drills if one.name != FITO.name
]


@in_a_loop
async def test_a_browser_can_name_a_drill_and_no_position_or_file(tmp_path):
    position = {"hands": [["Maestro"], ["Catenaccio"]]}
    (path := tmp_path / "start.json").write_text(json.dumps(position))
    async with play_server() as client:
        for start in (position, [position], json.dumps(position), str(path), "shot"):
            for asked in ({"drill": start}, {"options": {"start": start}}):
                assert (await client.try_room("card_battler", **asked))[0] == 400
                assert (await client.post("table", game="card_battler", seats=2, **asked))[0] == 400
        assert (await client.try_room("card_battler", drill="shootout"))[0] == 200


@pytest.mark.parametrize(("start", "listed"), [("shootout", "shootout"), ({"drawable": 3}, None)])
def test_the_servers_own_start_is_offered_first_and_its_positions_are_not_sent(start, listed):
    lobby = Lobby([find_game("card_battler").with_options(start=start)])
    assert lobby.listing[0]["start"] == listed
    assert "drawable" not in json.dumps(lobby.listing)
    choices = [GameChoice(game="card_battler", seats=2, drill=one) for one in (None, "")]
    assert [lobby.game(choice).config.start for choice in choices] == [start, None]


@pytest.mark.parametrize(("game", "drill"), CARD_DRILLS)
@in_a_loop
async def test_each_endgame_is_played_to_a_replay_that_shows_its_aim(game, drill):
    async with play_server() as client:
        code, token = await client.room(game, ["you", "heuristic"], drill=drill)
        socket = await client.connect(code, token)
        while ask := await ask_or_end(socket):
            await socket.move(ask, action=ask["legal"][0])
        viewer = ReplayViewer((await replay_of(client, code)).to_json().encode())
    aim = socket.last("room")["drill"]
    assert aim["summary"] == find_game(game).drills[drill].summary
    assert viewer.description()["drill"] == aim


@pytest.mark.parametrize("actions", ["discrete", "continuous"])
@pytest.mark.parametrize("drill", FITO.drills)
def test_each_flicking_drill_is_played_by_its_hints_and_ends_where_the_die_stopped(
    drill, actions, monkeypatch
):
    monkeypatch.setattr(hints, "DEALS", 8)
    game = FITO.with_options(start=drill, actions=actions)
    seated, adviser = (
        seat_two(deal(game, 0)),
        Adviser("", load_agent("heuristic", game), Chances(game)),
    )
    assert seated._shown[0]["status"].startswith(f"{game.drill.flicks} flick")
    while not seated.env.over:
        assert seated.presenter.time_limit(seated.seat_view()) is None
        hint = Coach(seated.presenter, seated.seat).hint(seated.env, adviser, 1)
        assert hint["margin"] > 0
        if "spots" in hint:
            hint["direction"] = hint["spots"][0] - pieces(seated, seated.seat)[24]
        move = {key: hint[key] for key in ("action", "piece", "power") if key in hint}
        told = gesture(seated, direction=tuple(hint.get("direction", (0, 0))), **move)
    verb = "passes" if seated.env.records[0]["winners"] == 1 else "fails"
    assert seated._shown[0]["result"] == f"player_0 {verb} the drill."
    for body, path in told[0].messages[0].get("paths", {}).items():
        assert pieces(seated, 0)[body] == pytest.approx(np.array(path[-1][:2]), abs=0.02)


@pytest.mark.parametrize("actions", ["discrete", "continuous"])
def test_without_a_timer_a_button_waits_wherever_the_rules_allow_it(actions):
    wait = FITO.with_options().action_names.index("wait")
    shot, lead = (
        seat_two(deal(FITO.with_options(start=drill, actions=actions), 0))
        for drill in ("shot", "keep_lead")
    )
    assert shot.question()["buttons"] == []
    with pytest.raises(ActionError):
        gesture(shot, action=wait)
    while not lead.env.over:
        assert lead.question()["buttons"] == [{"action": wait, "label": "Wait"}]
        gesture(lead, action=wait)
    assert (len(lead.actions), lead._shown[0]["reason"]) == (6, "The lead has held.")


def test_a_drill_that_is_failed_by_a_foul_says_so():
    seated = seat_two(deal(FITO.with_options(start="keep_lead", noise=0), 0))
    spots, own = pieces(seated, 0), body_of(0, 4)
    to_rivals = [spots[body_of(1, number)] - spots[own] for number in (9, 10, 11)]
    gesture(seated, piece=own, direction=tuple(min(to_rivals, key=np.linalg.norm)), power=1)
    assert seated._shown[0]["reason"] == "A foul is no way to keep a lead."
