"""Two games that differ only in what a viewer cannot see send that viewer the same messages."""

import itertools

import numpy as np
import pytest

from tests.app.play.client import in_a_loop, play_server, start_from
from tests.play import legal_actions, random_action
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.seat_view import seat_view_of
from touchline.play.game_loop.seated_player import SeatedPlayers
from touchline.play.presenters import presenter_of

TABLES = [("booked", 3), ("card_battler", 2), ("champion", 3)]
LEAST_COMPARED = 8
FORKS = 30


def told(presenter, env, viewer, action):
    """What the viewer is sent of its `action`, when the others then pass wherever it is a secret
    that they are asked. Also the news, with the last view.
    """
    game, stops = presenter.game, presenter_of(presenter.game)
    seated = SeatedPlayers(presenter, env, [viewer])
    seated.opening()
    updates = seated.play(action)
    while not env.over and not stops.is_public_stop(seated.seat_view()):
        quiet = [a for a in legal_actions(env) if game.action_names[a] in ("pass", "end turn")]
        if seated.seat == viewer or not quiet:
            break
        updates += seated.play(int(quiet[0]))
    heard = [
        (update.kind, update.messages[viewer]) for update in updates if viewer in update.messages
    ]
    view = seat_view_of(game, env.records, viewer).view
    seen = [m["text"] for kind, m in heard if kind == "news"], [v.tolist() for v in view.values()]
    return heard, seen


def forks(game):
    """Twins that look alike to a viewer, and an action after which they ask different seats."""
    env, rng = GameEnv(game), np.random.default_rng(0)
    env.reset(seed=0)
    for seed in itertools.count():
        env.step(random_action(env, rng))
        if env.over:
            env.reset(seed=seed)
        viewer = int(rng.integers(game.seats))
        twins = [env.determinize(f"player_{viewer}", 2 * seed + n) for n in range(2)]
        for action in np.intersect1d(*map(legal_actions, twins)).tolist():
            ahead = [twin.clone() for twin in twins]
            if len({twin.step(action) or twin.agent_selection for twin in ahead}) > 1:
                yield twins, viewer, action
                break


def same_messages(presenter):
    """For each fork that the viewer sees take the same course, whether it is sent the same."""
    compared = 0
    for count, (twins, viewer, action) in zip(
        range(10 * FORKS), forks(presenter.game), strict=False
    ):
        if count >= FORKS and compared >= LEAST_COMPARED:
            return
        (first, seen), (second, also_seen) = (told(presenter, t, viewer, action) for t in twins)
        if seen == also_seen:
            compared += 1
            yield first == second


@pytest.mark.parametrize(("name", "seats"), [*TABLES, ("card_battler", 4)])
def test_the_messages_do_not_tell_who_was_asked(name, seats):
    alike = list(same_messages(presenter_of(find_game(name).with_options(players=seats))))
    assert len(alike) >= LEAST_COMPARED
    assert all(alike)


@pytest.mark.parametrize(("name", "seats"), TABLES)
def test_that_check_catches_a_table_shown_at_every_stop(name, seats):
    presenter = presenter_of(find_game(name).with_options(players=seats))
    presenter.is_public_stop = lambda seat_view: True
    assert not all(same_messages(presenter))


def booked(card):
    managers = [{"hand": ["Red", "Spain GK 6"]}, {"hand": [card], "pitch": ["Spain GK 8"]}]
    return {"managers": managers, "deck": ["France GK 8"], "discards": ["Brazil GK 8"]}


def champion(card):
    hands = [["red Referee", "Owls red 9", "Owls blue 8"], [card, "blue Agent"]]
    return {"hands": hands, "top": "Rams red 10", "piles": [["red Agent"], ["green Agent"]]}


def champion_draw(card):
    """After its draw the second seat has a choice only if it drew a match."""
    hands = [["Owls red 9", "yellow Agent"], ["blue Agent"]]
    return {"hands": hands, "top": "Rams red 10", "piles": [["green Agent"], [card]]}


async def messages(monkeypatch, name, position, move, asks):
    """All that the first seat and a spectator hear, with a hint, up to the seat's next question.

    The agent in the second seat counts in `asks` how often it is asked.
    """
    start_from(monkeypatch, position)
    game = find_game(name).with_options()
    async with play_server([game], {"passer": "tests.app.play.own_agents:passer"}) as client:
        code, token = await client.room(name, ["guest", "passer"])
        spectator = await client.connect(code)
        await spectator.until("room", status="waiting")
        seat = await client.connect(code, await client.join(code))
        ask = await seat.until("ask")
        await seat.send(type="hint", ask=ask["ask"], agent="random")
        await seat.until("hint", agent="random")
        await seat.move(ask, action=game.action_names.index(move))
        while (ask := await seat.until("ask"))["take_back"]:  # the only target is confirmed
            await seat.move(ask, action=ask["legal"][0])
        asks.append(len(client.rooms.loops[code]._seated.actions))
        latecomer, host = await client.connect(code), await client.connect(code, token)
        await latecomer.until("table")
        await host.send(type="close")
        await spectator.until("closed")
    return [
        [message for message in socket.heard if message["type"] != "room" and "busy" not in message]
        for socket in (seat, spectator, latecomer)
    ]


@pytest.mark.parametrize(
    ("name", "position", "move", "reaction", "blank"),
    [
        ("booked", booked, "Red", "Overturned", "Yellow"),
        ("champion", champion, "play red Referee", "green Cup", "green Goalkeeper"),
        ("champion", champion_draw, "play Owls red 9", "red Goalkeeper", "green Goalkeeper"),
    ],
)
@in_a_loop
async def test_a_seat_and_spectators_cannot_tell_a_pass_from_an_empty_hand(
    monkeypatch, name, position, move, reaction, blank
):
    asks = []
    holding = await messages(monkeypatch, name, position(reaction), move, asks)
    assert holding == await messages(monkeypatch, name, position(blank), move, asks)
    assert asks[0] > asks[1]


def faces(table, seat):
    [panel] = [panel for panel in table["seats"] if panel["seat"] == seat]
    return [card for card in panel["hand"] if not card.get("back")]


@in_a_loop
async def test_hands_are_open_only_to_their_seats_or_where_no_person_plays():
    async with play_server() as client:
        code, token = await client.room()
        guest_token = await client.join(code)
        for key, counts in ((token, [7, 0]), (guest_token, [0, 7]), (None, [0, 0])):
            table = await (await client.connect(code, key)).until("table")
            assert [len(faces(table, seat)) for seat in range(2)] == counts
        code, _ = await client.room(players=["random", "random"], pace="slow")
        table = await (await client.connect(code)).until("table")
        assert [len(faces(table, seat)) for seat in range(2)] == [7, 7]


@in_a_loop
async def test_the_seed_and_the_replay_wait_for_the_end():
    async with play_server(seed=987654321987) as client:
        code, token = await client.room(players=["you", "random"])
        socket = await client.connect(code, token)
        await socket.until("ask")
        status, body = await client.request("GET", f"/api/rooms/{code}/replay")
        assert status == 409
        outside = await client.request("GET", f"/api/rooms/{code}")
        assert "987654321987" not in str([socket.heard, body, outside])


@in_a_loop
async def test_a_failing_agent_stops_the_game_without_showing_its_hand(caplog):
    async with play_server(agents={"mine": "tests.app.play.own_agents:broken"}) as client:
        code, token = await client.room(players=["mine", "you"])
        socket = await client.connect(code, token)
        await socket.until("room", status="failed")
    assert "my secret" in caplog.text
    assert "my secret" not in str(socket.heard)
    assert "own_agents" not in str(socket.heard)
