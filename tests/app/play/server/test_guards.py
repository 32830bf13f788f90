"""What the server refuses, and that a refusal changes nothing."""

import asyncio
import re
import socket as sockets_module

import aiohttp
import pytest

from tests.app.play.client import in_a_loop, play_server
from touchline.arena.documents import Document
from touchline.play.requests import MAX_MESSAGE_BYTES
from touchline.play.rooms import registry, room
from touchline.play.server import application, guards, routes, sockets


@pytest.mark.parametrize(
    ("header", "on_loopback", "on_the_network"),
    [
        ("127.0.0.1:8765", True, True),
        ("LOCALHOST", True, True),
        ("[::1]:80", True, True),
        ("192.168.1.7:8765", False, True),
        ("this-machine:8765", False, True),
        ("elsewhere.test", False, False),
        ("localhost.elsewhere.test", False, False),
        ("127.0.0.1.elsewhere.test:8765", False, False),
        ("localhost:80@elsewhere.test", False, False),
        ("", False, False),
    ],
)
def test_the_server_answers_only_to_its_own_names(monkeypatch, header, on_loopback, on_the_network):
    monkeypatch.setattr(sockets_module, "gethostname", lambda: "This-Machine")
    assert guards.is_own_host(header, "127.0.0.1") == on_loopback
    assert guards.is_own_host(header, "0.0.0.0") == on_the_network


@in_a_loop
async def test_another_sites_host_or_origin_is_refused():
    async with play_server() as client:
        code, _ = await client.room()
        foreign = [{"Host": "elsewhere.test", "Origin": "http://elsewhere.test"}]
        foreign += [{"Origin": o} for o in ("http://elsewhere.test", "http://127.0.0.1:1", "null")]
        for headers in foreign:
            assert (await client.request("GET", "/", headers=headers))[0] == 403
            joining = {"headers": headers, "json": {"name": "Eve"}}
            assert (await client.request("POST", f"/api/rooms/{code}/join", **joining))[0] == 403
            with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                await client.dial(code, headers=headers)
        del client.session.headers["Origin"]
        assert (await client.post(f"rooms/{code}/join", name="Eve"))[0] == 403
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await client.dial(code)
        _, looked = await client.request("GET", f"/api/rooms/{code}")
        assert looked["names"] == ["Ada", None]


@in_a_loop
async def test_only_the_pages_own_files_are_served_and_under_a_strict_policy():
    async with play_server() as client:
        for path, status in (("/", 200), ("/static/main.js", 200), ("/no-such-page", 404)):
            async with client.session.get(path) as response:
                assert response.status == status
                policy = response.headers["Content-Security-Policy"]
                assert policy.startswith("default-src 'none'")
                assert not re.search(r"unsafe|http|\*", policy)
        for name in ("..%2Fserver.py", "%2E%2E%2Fserver.py", "server.py", "main.js%00"):
            assert (await client.request("GET", f"/static/{name}"))[0] == 404


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"game": "os.path"}, "unknown game"),
        ({"players": ["you", "tests.app.play.own_agents:passer"]}, "is on offer"),
        ({"players": ["you", "policy.npz"]}, "is on offer"),
        ({"players": ["you", "search,simulations=100000"]}, "is on offer"),
        ({"players": ["you", "you"]}, "at most once"),
        ({"options": {"config": "pyproject.toml"}}, "cannot set the option 'config'"),
        ({"options": {"max_steps": 1}}, "cannot set"),
        ({"game": "champion", "options": {"rounds_to_win": 0}}, "rounds_to_win"),
        ({"seats": 7}, "no table of 7"),
        ({"seats": 3}, "name 3 players"),
        ({"seed": 1}, "unknown key 'seed'"),
        ({"name": " "}, "printable"),
        ({"name": "a" * 25}, "printable"),
        ({"name": "\x1b[31m"}, "printable"),
        ({"name": "\ud800"}, "name"),
    ],
)
@in_a_loop
async def test_a_bad_room_is_refused_with_the_cause(change, cause):
    async with play_server() as client:
        status, body = await client.try_room(**change)
        assert (status, client.rooms.loops) == (400, {})
        assert cause in body["error"]


@in_a_loop
async def test_malformed_and_oversized_bodies_are_refused(monkeypatch):
    async with play_server() as client:
        for body in (b"", b"[]", b"{", b"\xff\xfe\xfd", b"[" * 4000, b'{"game": NaN}'):
            for path in ("/api/rooms", "/api/table", "/api/replays"):
                assert (await client.request("POST", path, data=body))[0] == 400
        too_long = b" " * (MAX_MESSAGE_BYTES + 1)
        assert (await client.request("POST", "/api/rooms", data=too_long))[0] == 413
        monkeypatch.setattr(routes, "REPLAY_FILE", Document("replay", MAX_MESSAGE_BYTES))
        assert (await client.request("POST", "/api/replays", data=too_long))[0] == 413


@in_a_loop
async def test_a_seat_needs_its_own_token():
    async with play_server() as client:
        (code, token), (_, other_rooms) = await client.room(), await client.room()
        guest_token = await client.join(code)
        assert (await client.post(f"rooms/{code}/join", name="Cy"))[0] == 409
        for wrong in ("", "é", token[:-1], other_rooms):
            socket = await client.connect(code, wrong)
            assert "no seat" in (await socket.until("unseated"))["text"]
            assert len(socket.heard) == 1
        host = await client.connect(code, token)
        ask = await host.until("ask")
        for outsider in (await client.connect(code, guest_token), await client.connect(code)):
            for kind in ("move", "hint", "take_back", "close", "again", "pace", "pause"):
                await outsider.send(type=kind, ask=ask["ask"], move={"action": 0}, agent="random")
                await outsider.until("refused")
            assert not {"ask", "hint"} & {message["type"] for message in outsider.heard}
        await host.move(ask, action=0)
        assert "draws" in (await host.until("news"))["text"]


@in_a_loop
async def test_malformed_messages_leave_the_question_open():
    async with play_server() as client:
        socket = await client.connect(*await client.room(players=["you", "random"]))
        ask = await socket.until("ask")
        illegal = min(set(range(300)) - set(ask["legal"]))
        for text in ("", "null", "[1]", "{", '{"type": "eval"}', '{"type": "move", "ask": "1"}'):
            await socket.socket.send_str(text)
            await socket.until("refused")
        await socket.socket.send_bytes(b"{}")
        await socket.until("refused")
        for action in (illegal, -1, 10**30, 0.5, True, "0", None, [0]):
            await socket.move(ask, action=action)
            await socket.until("refused")
        for command in ({"type": "hint", "agent": "os:system"}, {"type": "take_back"}):
            await socket.send(ask=ask["ask"], **command)
            await socket.until("refused")
        await socket.send(type="again")
        assert "not over" in (await socket.until("refused"))["text"]
        await socket.move(ask, action=0)
        await socket.move(ask, action=0)
        assert "not your move" in (await socket.until("refused"))["text"]


@in_a_loop
async def test_an_oversized_message_or_silence_closes_the_socket(monkeypatch):
    async with play_server() as client:
        code, token = await client.room()
        socket = await client.connect(code, token)
        await socket.socket.send_str(" " * (MAX_MESSAGE_BYTES + 1))
        async for _ in socket.socket:
            pass
        assert socket.socket.close_code == aiohttp.WSCloseCode.MESSAGE_TOO_BIG
        monkeypatch.setattr(sockets, "HELLO_SECONDS", 0)
        assert "greeting" in (await (await client.dial(code)).until("closed"))["text"]


@in_a_loop
async def test_connections_are_limited(monkeypatch):
    async with play_server() as client:
        code, token = await client.room()
        kept = []
        for key, limit in ((None, room.MAX_SPECTATORS), (token, room.MAX_CONNECTIONS_A_SEAT)):
            for _ in range(limit):
                kept.append(await client.connect(code, key))
                await kept[-1].until("room")
            refused = await client.connect(code, key)
            assert "too many" in (await refused.until("closed"))["text"]
        monkeypatch.setattr(sockets, "MAX_SOCKETS", len(kept))
        with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
            await client.dial(code)


def test_a_browser_that_stops_reading_is_cut_off():
    connection = room.Connection(None, is_host=False)
    for _ in range(2 * room.MAX_UNSENT):
        connection.send("news", {})
    waiting = [connection.outbox.get_nowait() for _ in range(connection.outbox.qsize())]
    assert waiting == [{"type": "news"}] * room.MAX_UNSENT + [None]


@in_a_loop
async def test_rooms_are_limited_and_a_game_with_people_never_makes_way(monkeypatch):
    monkeypatch.setattr(registry, "MAX_ROOMS", 2)
    async with play_server() as client:
        first, _ = await client.room()
        await client.room(players=["random", "random"])
        third, _ = await client.room()
        assert set(client.rooms.loops) == {first, third}
        assert (await client.try_room())[0] == 503


@in_a_loop
async def test_a_room_expires_only_once_nobody_is_in_it(monkeypatch):
    monkeypatch.setattr(application, "SWEEP_SECONDS", 0.01)
    async with play_server() as client:
        (empty, _), (attended, token) = await client.room(), await client.room()
        socket = await client.connect(attended, token)
        await socket.until("room")
        monkeypatch.setattr(registry, "IDLE_SECONDS", 0)
        while empty in client.rooms.loops:
            await asyncio.sleep(0.01)
        assert (await client.request("GET", f"/api/rooms/{empty}"))[0] == 404
        assert (await client.request("GET", f"/api/rooms/{attended}"))[0] == 200
        await socket.socket.close()
        while client.rooms.loops:
            await asyncio.sleep(0.01)


@in_a_loop
async def test_guessing_codes_is_cut_short():
    async with play_server() as client:
        code, _ = await client.room()
        for _ in range(registry.MAX_WRONG_CODES_A_MINUTE):
            assert (await client.request("GET", "/api/rooms/000000"))[0] == 404
        assert (await client.request("GET", f"/api/rooms/{code}"))[0] == 429
