"""One person has one seat, and sees one hand in a game."""

import asyncio

import pytest

from tests.app.play.client import in_a_loop, play_server
from tests.app.play.rooms.test_rooms import ask_or_end, replay_of
from tests.toy.high_card import HighCard
from touchline.play.rooms import room

ADA, BO, CY = (name * 16 for name in "abc")
THREE = ["you", "guest", "guest"]


def server():
    return play_server([HighCard.with_options()])


async def names(client, code):
    return (await client.request("GET", f"/api/rooms/{code}"))[1]["names"]


async def entrance(client, code, browser):
    """Without what is `None`."""
    told = (await client.post(f"rooms/{code}/entrance", browser=browser))[1]
    return {key: value for key, value in told.items() if value is not None}


@in_a_loop
async def test_asking_twice_at_once_or_again_later_gives_the_same_seat():
    async with server() as client:
        code, _ = await client.room("high_card", THREE)
        first, second = await asyncio.gather(*(client.join(code, browser=BO) for _ in range(2)))
        assert first == second == await client.join(code, token=first)
        assert await names(client, code) == ["Ada", "Bo", None]
        assert await client.join(code, "Cy", browser=CY) != first
        assert await client.join(code, browser=BO) == first


@pytest.mark.parametrize("players", [THREE, ["guest"] * 3])
@in_a_loop
async def test_the_hosts_own_invitation_gives_them_one_seat(players):
    async with server() as client:
        code, token = await client.room("high_card", players, browser=ADA)
        for proof in ({"browser": ADA}, {"token": token}, {"browser": ADA}):
            assert await client.join(code, "Ada", **proof) == token
        assert await names(client, code) == ["Ada", None, None]


@in_a_loop
async def test_a_token_that_never_arrived_is_given_again_to_its_own_browser_alone():
    async with server() as client:
        code, _ = await client.room("high_card")
        assert await entrance(client, code, BO) == {"open_seat": 1}
        token = await client.join(code, browser=BO)
        assert await entrance(client, code, BO) == {"seat": 1, "token": token}
        for other in (CY, None):
            assert await entrance(client, code, other) == {}
        assert (await client.post(f"rooms/{code}/entrance", browser=""))[0] == 400


@in_a_loop
async def test_whoever_lost_a_seat_can_take_only_that_one_until_the_next_game(monkeypatch):
    monkeypatch.setattr(room, "SEAT_KEPT_SECONDS", 0)
    async with server() as client:
        code, token = await client.room("high_card", THREE, browser=ADA)
        host = await client.connect(code, token)
        lost = [
            await client.join(code, name, browser=key) for name, key in (("Bo", BO), ("Cy", CY))
        ]
        await host.until("table")

        async def vacate(seat):
            await host.send(type="vacate", seat=seat)
            while (await names(client, code))[seat] is not None:
                await asyncio.sleep(0)

        await vacate(1)
        await vacate(2)
        assert await client.join(code, browser=ADA) == token
        assert await client.join(code, "Cy", browser=CY) != lost[1]
        assert await names(client, code) == ["Ada", None, "Cy"]
        heir = await client.join(code, "Di")
        await vacate(2)
        assert await entrance(client, code, BO) == {"lost_seat": 1}
        for proof in ({"browser": BO}, {"token": lost[0]}):
            status, body = await client.post(f"rooms/{code}/join", name="Bo", **proof)
            assert (status, "another seat's hand" in body["error"]) == (409, True)

        async def play_out(key):
            socket = await client.connect(code, key)
            while ask := await ask_or_end(socket):
                await socket.move(ask, action=ask["buttons"][0]["action"])
            await socket.socket.close()

        back = await client.join(code, "Cy", browser=CY)
        await asyncio.gather(*map(play_out, (token, heir, back)))
        while not client.rooms.loops[code].room.is_away(2):
            await asyncio.sleep(0)
        await vacate(2)
        await host.send(type="again")
        await host.until("room", status="waiting")
        await client.join(code, browser=BO)
        assert await names(client, code) == ["Ada", "Di", "Bo"]


@pytest.mark.parametrize("name", ["Ada", "aDA", "\uff21da", "random"])
@in_a_loop
async def test_no_two_at_a_table_have_one_name(name):
    async with server() as client:
        code, _ = await client.room("high_card", ["you", "guest", "random"])
        status, body = await client.post(f"rooms/{code}/join", name=name)
        assert (status, "is taken at this table" in body["error"]) == (400, True)
        assert await names(client, code) == ["Ada", None, "random"]
        assert (await client.try_room("high_card", ["you", "random"], name="Random"))[0] == 400


@in_a_loop
async def test_a_seats_moves_stay_with_whoever_made_them(monkeypatch):
    monkeypatch.setattr(room, "SEAT_KEPT_SECONDS", 0)
    async with play_server() as client:
        code, token = await client.room("card_battler", ["guest", "random"])
        host, first = [await client.connect(code, key) for key in (token, await client.join(code))]
        ask = await first.until("ask")
        await first.move(ask, action=ask["legal"][0])
        await first.until("ask")
        await first.socket.close()
        while not client.rooms.loops[code].room.is_away(0):
            await asyncio.sleep(0)
        await host.send(type="vacate", seat=0)
        while (await names(client, code))[0] is not None:
            await asyncio.sleep(0)
        heir = await client.connect(code, await client.join(code, "Cy"))
        while ask := await ask_or_end(heir):
            await heir.move(ask, action=ask["legal"][0])
        assert {tuple(one["names"]) for one in heir.last("history")["news"]} == {("Bo", "random")}
        assert heir.last("news")["names"] == ["Cy", "random"]
        assert (await replay_of(client, code)).names == ("Bo / Cy", "random_v0")


@in_a_loop
async def test_a_code_in_lower_case_finds_its_room_and_closes_it():
    async with server() as client:
        code, token = await client.room("high_card")
        host = await client.connect(code.lower(), token)
        await host.send(type="close")
        await host.until("closed")
        assert client.rooms.loops == {}
