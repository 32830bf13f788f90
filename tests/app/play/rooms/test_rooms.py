"""A room's life: reloads, agents, the timer, replays, and a game that has no presenter."""

import asyncio
import base64
import io
import json
import types

import numpy as np
import pytest
from PIL import Image

from tests.app.play import own_agents
from tests.app.play.client import in_a_loop, play_server
from tests.toy.high_card import HighCard
from touchline.arena.replay import Replay
from touchline.envs.catalog import find_game
from touchline.envs.core.compiled import cache
from touchline.play.game_loop import loop, pacing
from touchline.play.game_loop.seated_player import Update
from touchline.play.presenters.base import Presenter
from touchline.play.rooms import registry, replay_viewer

AGENTS = "tests.app.play.own_agents"


async def ask_or_end(socket):
    """The next question, or `None` once the game is over."""
    while (message := await socket.until("ask", "room"))["type"] == "room":
        assert message["status"] != "failed"
        if message["status"] == "over":
            return None
    return message


async def replay_of(client, code):
    _, table = await client.request("GET", f"/api/rooms/{code}/replay")
    return Replay.from_json(json.dumps(table))


@in_a_loop
async def test_a_new_connection_returns_to_the_table_the_story_and_the_question():
    async with play_server() as client:
        code, token = await client.room(players=["random", "you"])
        first = await client.connect(code, token)
        ask = await first.until("ask")
        await first.socket.close()
        second = await client.connect(code, token)
        assert await second.until("ask") == ask
        assert second.last("table") == first.last("table")
        story = [message["text"] for message in first.heard if message["type"] == "news"]
        assert [item["text"] for item in second.last("history")["news"]] == story != []


@in_a_loop
async def test_a_game_without_a_presenter_is_played_by_its_named_moves_and_played_again():
    async with play_server([HighCard.with_options()]) as client:
        socket = await client.connect(*await client.room("high_card", ["you", "random", "random"]))
        hands = []
        for _ in range(2):
            while ask := await ask_or_end(socket):
                hands.append(socket.last("table")["pictures"][0]["text"].splitlines()[0])
                cards = [int(button["label"].removeprefix("Play ")) for button in ask["buttons"]]
                assert hands[-1] == f"Hand: {cards}"
                await socket.move(ask, action=ask["buttons"][0]["action"])
            assert "wins" in socket.last("table")["result"]
            await socket.send(type="again")
        assert len(set(hands)) == 4


@in_a_loop
async def test_a_plain_table_is_the_picture_of_the_viewers_own_view_alone():
    game = HighCard.with_options()
    async with play_server([game], seed=3) as client:
        code, token = await client.room("high_card", ["guest", "you"])
        keys = {"player_0": await client.join(code), "player_1": token, None: None}
        for viewer, key in keys.items():
            (shown,) = (await (await client.connect(code, key)).until("table"))["pictures"]
            picture = Image.open(io.BytesIO(base64.b64decode(shown["png"])))
            assert np.array_equal(picture, loop.deal(game, 3).picture(viewer))
            assert shown["text"] in loop.deal(game, 3).describe(viewer)


@in_a_loop
async def test_each_version_has_its_own_baselines_and_a_bare_name_is_the_newest(toy_versions):
    async with play_server([kind.with_options() for kind in reversed(toy_versions)]) as client:
        _, games = await client.request("GET", "/api/games")
        assert [game["title"] for game in games] == ["High Card v1", "High Card v0"]
        names = ("high_card_v0", "high_card_v1", "high_card")
        old, new, bare = [(await client.table(name))["agents"] for name in names]
        assert old == ["random", "search"]
        assert new == bare == ["random", "heuristic", "search"]
        status, body = await client.try_room("high_card_v0", ["you", "heuristic"])
        assert status == 400
        assert "no agent 'heuristic' is on offer" in body["error"]


@in_a_loop
async def test_a_person_is_refused_a_plain_table_that_would_have_no_buttons(monkeypatch):
    game = find_game("fito_football").with_options(actions="continuous")
    monkeypatch.setattr(type(game), "presenter", None)
    async with play_server([game]) as client:
        status, body = await client.try_room("fito_football", ["you", "random"])
        assert status == 400
        assert "a person needs named moves" in body["error"]


@in_a_loop
async def test_only_agents_that_load_at_a_table_are_offered():
    async with play_server(agents={"trio": f"{AGENTS}:for_three"}) as client:
        for_two, for_three = [(await client.table("champion", n))["agents"] for n in (2, 3)]
        later = ["pretrained_v1", "pretrained", "expert_v0", "expert"]
        assert for_two == ["random", "heuristic", "search", "pretrained_v0", *later]
        assert for_three == ["random", "heuristic", "search", *later, "trio"]
        assert (await client.try_room("champion", ["you", "trio"]))[0] == 400


@in_a_loop
async def test_a_thinking_agent_holds_up_no_other_room():
    async with play_server(agents={"slow": f"{AGENTS}:held_up"}) as client:
        try:
            stuck = await client.connect(*await client.room(players=["slow", "you"]))
            await stuck.until("table")
            other = await client.connect(*await client.room(players=["random", "you"]))
            await other.until("ask")
        finally:
            own_agents.released.set()
        await stuck.until("ask")


@in_a_loop
async def test_the_page_is_told_of_compiling(monkeypatch):
    connected = asyncio.Event()
    loop = asyncio.get_running_loop()

    def compile_something(presenter):
        asyncio.run_coroutine_threadsafe(connected.wait(), loop).result()
        for listener in list(cache._listeners):
            listener()

    monkeypatch.setattr(Presenter, "warm_up", compile_something)
    async with play_server() as client:
        socket = await client.connect(*await client.room())
        await socket.until("room")
        connected.set()
        await socket.until("room", status="compiling")
        await socket.until("room", status="waiting")


@in_a_loop
async def test_the_server_runs_the_turn_timer_and_a_mixed_game_saves_and_steps():
    options = {"half_seconds": 3, "turn_seconds": 0.5, "think_seconds": 0.5}
    async with play_server() as client:
        code, token = await client.room("fito_football", ["you", "random"], options=options)
        socket = await client.connect(code, token)
        while ask := await ask_or_end(socket):
            gesture = ask["gesture"]
            assert (ask["timer"] is not None) == (gesture["kind"] == "shot")
            if gesture["kind"] == "set_up":
                await socket.move(ask, spots=[[-7.25 * n, 3.3 * n] for n in range(1, 11)])
            elif gesture["kind"] == "place":
                await socket.move(ask, piece=gesture["pieces"][0], direction=[1, 1])
        assert "player_0 runs out of time." in [message.get("text") for message in socket.heard]
        replay = await replay_of(client, code)
        replay.verify()
        assert {type(action) for action in replay.actions} == {int, tuple}
        assert replay.names == ("Ada", "random_v0")
        _, opened = await client.request("POST", "/api/replays", data=replay.to_json())
        _, end = await client.post(f"replays/{opened['key']}", step=len(replay.actions), seat=0)
        assert {**end["table"], "type": "table"} == socket.last("table")


@in_a_loop
async def test_agents_pause_for_the_host_and_one_seed_gives_one_game():
    replays = []
    for _ in range(2):
        async with play_server(seed=5) as client:
            code, token = await client.room("card_battler", ["random", "random"], pace="slow")
            socket = await client.connect(code, token)
            await socket.send(type="pause")
            await socket.send(type="pace", pace="instant")
            await socket.until("room", paused=True, pace="instant")
            while client.rooms.loops[code].room.status != "playing":
                await asyncio.sleep(0.01)
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(ask_or_end(socket), 0.5)
            await socket.send(type="resume")
            assert await ask_or_end(socket) is None
            replays.append(await replay_of(client, code))
    assert replays[0] == replays[1]
    assert replays[0].seed == 5


@in_a_loop
async def test_a_replay_is_checked_and_only_the_latest_stay_open(monkeypatch):
    game = find_game("booked").with_options()
    text = Replay.of(game, 1, [0], forfeit="out of time").to_json()
    async with play_server() as client:

        async def upload(text):
            return await client.request("POST", "/api/replays", data=text)

        path = f"replays/{(await upload(text))[1]['key']}"
        _, end = await client.post(path, step=2)
        assert (end["decision"], end["table"]["open"]) == ("player_0 forfeits", True)
        for bad in ({"step": 3}, {"step": -1}, {"step": 0, "seat": 2}):
            assert (await client.post(path, **bad))[0] == 400
        for change in ({"actions": [373]}, {"options": {"config": "box.toml"}}, {"game": "os"}):
            assert (await upload(json.dumps(json.loads(text) | change)))[0] == 400
        monkeypatch.setattr(registry, "MAX_REPLAYS", 1)
        await upload(text)
        assert (await client.post(path, step=0))[0] == 404
        monkeypatch.setattr(replay_viewer, "MAX_STEPS", 0)
        assert "up to 0" in (await upload(text))[1]["error"]


@pytest.mark.parametrize("thinking", [0, pacing.TABLE_DELAY / 2])
@in_a_loop
async def test_a_quick_pass_in_a_window_moves_no_message_in_time(monkeypatch, thinking):
    now, times = [100.0], []

    async def sleep(seconds):
        now[0] += seconds

    monkeypatch.setattr(pacing, "time", types.SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(pacing, "asyncio", types.SimpleNamespace(sleep=sleep))
    room = types.SimpleNamespace(pace="normal", people=[0], tell=lambda _: times.append(now[0]))
    pacer, news = pacing.Pacer(room), Update("news", {None: {"seat": 1}})
    await pacer.tell([news])
    now[0] += thinking
    await pacer.tell([Update("table", {}), news])
    assert times == pytest.approx([100, 100 + pacing.TABLE_DELAY, 100 + pacing.AGENT_DELAY])


@in_a_loop
async def test_an_agent_with_memory_plays_game_after_game():
    agents = {"keen": "tests.agents.own_agents:remembering"}
    async with play_server([HighCard.with_options()], agents=agents) as client:
        socket = await client.connect(*await client.room("high_card", ["you", "keen"]))
        for _ in range(2):
            while ask := await ask_or_end(socket):
                await socket.move(ask, action=ask["buttons"][0]["action"])
            assert "hands empty" in socket.last("table")["result"]
            await socket.send(type="again")
