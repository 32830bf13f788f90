"""One person has one seat, and sees one hand in a game."""

import asyncio

import pytest

from tests.app.play.client import in_a_loop, play_server
from tests.app.play.rooms.test_rooms import ask_or_end
from tests.toy.high_card import HighCard
from touchline.play.rooms import room

ADA, BO, CY = (name * 16 for name in "abc")
THREE = ["you", "guest", "guest"]


def server():
    return play_server([HighCard.with_options()])


async def names(client, code):
    return (await client.request("GET", f"/api/rooms/{code}"))[1]["names"]


async def entrance(client, code, browser):
    return (await client.post(f"rooms/{code}/entrance", browser=browser))[1]


@in_a_loop
async def test_asking_twice_at_once_or_again_later_gives_the_same_seat():
    async with server() as client:
        code, _ = await client.room("high_card", THREE)
        first, second = await asyncio.gather(*(client.join(code, browser=BO) for _ in range(2)))
        assert first == second == await client.join(code, token=first)
        assert await names(client, code) == ["Ada", "Bo", None]
        assert await client.join(code, browser=CY) != first  # a namesake is someone else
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
        assert await entrance(client, code, BO) == {"seat": None, "token": None, "may_sit": True}
        token = await client.join(code, browser=BO)
        assert await entrance(client, code, BO) == {"seat": 1, "token": token, "may_sit": False}
        for other in (CY, None):
            told = await entrance(client, code, other)
            assert told == {"seat": None, "token": None, "may_sit": False}
        assert (await client.post(f"rooms/{code}/entrance", browser=""))[0] == 400


@in_a_loop
async def test_whoever_lost_a_seat_can_take_only_that_one_until_the_next_game(monkeypatch):
    monkeypatch.setattr(room, "SEAT_KEPT_SECONDS", 0)
    async with server() as client:
        code, token = await client.room("high_card", THREE, browser=ADA)
        host = await client.connect(code, token)
        lost = [await client.join(code, browser=key) for key in (BO, CY)]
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
        assert await entrance(client, code, BO) == {"seat": None, "token": None, "may_sit": False}
        for proof in ({"browser": BO}, {"token": lost[0]}):
            status, body = await client.post(f"rooms/{code}/join", name="Bo", **proof)
            assert (status, "another seat's hand" in body["error"]) == (409, True)

        async def play_out(key):
            socket = await client.connect(code, key)
            while ask := await ask_or_end(socket):
                await socket.move(ask, action=ask["buttons"][0]["action"])
            await socket.socket.close()

        await asyncio.gather(*map(play_out, (token, heir, await client.join(code, browser=CY))))
        while not client.rooms.loops[code].room.is_away(2):
            await asyncio.sleep(0)
        await vacate(2)
        await host.send(type="again")
        await host.until("room", status="waiting")
        await client.join(code, browser=BO)
        assert await names(client, code) == ["Ada", "Di", "Bo"]
