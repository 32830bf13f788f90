"""A room outlasts a lost connection, a lost player, a second game and an agent that quits."""

import asyncio

import pytest

from tests.app.play.client import in_a_loop, play_server, start_from
from tests.app.play.rooms.test_rooms import AGENTS, ask_or_end, replay_of
from tests.toy.high_card import HighCard
from touchline.play.rooms import room


@in_a_loop
async def test_the_last_replay_can_be_saved_while_the_next_game_is_played(toy_versions):
    async with play_server([HighCard.with_options()], seed=7) as client:
        code, token = await client.room("high_card", ["you", "random"])
        socket = await client.connect(code, token)
        while ask := await ask_or_end(socket):
            await socket.move(ask, action=ask["buttons"][0]["action"])
        first = await replay_of(client, code)
        await socket.send(type="again")
        await socket.until("ask")
        assert socket.last("room")["has_replay"]
        assert await replay_of(client, code) == first
        assert first.seed == 7


@in_a_loop
async def test_a_seat_is_opened_only_by_a_player_and_only_after_a_while(monkeypatch):
    async with play_server() as client:
        code, token = await client.room()
        lost = await client.join(code)
        host, guest, watcher = [await client.connect(code, key) for key in (token, lost, None)]
        await guest.until("table")

        async def refusal(socket, seat):
            await socket.send(type="vacate", seat=seat)
            return (await socket.until("refused"))["text"]

        assert await refusal(host, 1) == await refusal(host, 9) == "nobody has left that seat"
        await guest.socket.close()
        assert [seat["away"] for seat in (await host.until("room"))["seats"]] == [False, True]
        assert "kept for another" in await refusal(host, 1)
        monkeypatch.setattr(room, "SEAT_KEPT_SECONDS", 0)
        assert "only the host and the players" in await refusal(watcher, 1)
        await host.send(type="vacate", seat=1)
        assert (await host.until("room"))["seats"][1]["name"] is None
        assert "no seat" in (await (await client.connect(code, lost)).until("unseated"))["text"]
        heir = await client.connect(code, await client.join(code, "Cy"))
        assert await heir.until("table") == guest.last("table")


@in_a_loop
async def test_a_host_who_watched_stays_the_host_in_a_seat():
    async with play_server() as client:
        code, token = await client.room(players=["guest", "guest"])
        tokens = [await client.join(code, "Ada", token=token), await client.join(code)]
        told = [await (await client.connect(code, one)).until("room") for one in tokens]
        assert [(one["you"], one["host"]) for one in told] == [(0, True), (1, False)]


@pytest.mark.parametrize("closed", [True, False])
@in_a_loop
async def test_the_timer_waits_for_a_connection_that_is_closed_or_silently_dead(
    closed, monkeypatch
):
    start_from(monkeypatch, {"die": [30, 9]})
    monkeypatch.setattr(room, "PING_SECONDS", 0.1)
    async with play_server() as client:
        code, token = await client.room(
            "fito_football", ["you", "random"], options={"turn_seconds": 0.5, "think_seconds": 0.5}
        )
        first = await client.connect(code, token)
        ask = await first.until("ask")  # it reads no further, and so answers no ping
        if closed:
            await first.socket.close()
        await asyncio.sleep(1)
        second = await client.connect(code, token)
        assert (await second.until("ask"))["ask"] == ask["ask"]
        await second.until("news", text="player_0 runs out of time.")


@in_a_loop
async def test_an_agent_that_calls_sys_exit_stops_only_its_own_game(caplog):
    async with play_server(agents={"quits": f"{AGENTS}:quitter"}) as client:
        other = await client.connect(*await client.room(players=["you", "random"]))
        ask = await other.until("ask")
        socket = await client.connect(*await client.room(players=["quits", "quits"]))
        await socket.until("room", status="failed")
        await other.send(type="hint", ask=ask["ask"], agent="quits")
        await other.until("hint", text="quits failed; the terminal says why.")
    assert "I resign" in caplog.text
