"""Our games' entities tell the same story as their positions, under every tested option."""

from collections import Counter

import numpy as np
import pytest

from tests.tables import CONTRACTS
from touchline.envs import booked_v0, card_battler_v0, champion_v0, fito_football_v0
from touchline.envs.fito_football.positions.schema import IN_GOAL
from touchline.envs.fito_football.rules.formations import FORMATIONS
from touchline.testing.entities import channel
from touchline.testing.play import legal_actions, play_randomly, random_action


def tables_of(module):
    (contract,) = [contract for contract in CONTRACTS if contract.game is module.GAME]
    return pytest.mark.parametrize("table", contract.tables, ids=str)


def moments(table, count=12):
    """The position, the seat to act, and a reader of that seat's channels, now and then."""
    env, rng = table.started(), np.random.default_rng(0)
    for _ in range(count):
        play_randomly(env, rng, 7)
        if env.over:
            env.reset()
        yield env.position(), env.agents.index(env.agent_selection), reader(env)


def reader(env, agent=None):
    observed = env.observe(agent or env.agent_selection)
    observation = observed["observation"] if isinstance(observed, dict) else observed

    def read(name, place=0, of="cards"):
        rows = env.game.entities[of]
        values = channel(rows, name, observation[None])[0, :, place]
        return {row: value for row, value in zip(rows.names, values.tolist(), strict=True) if value}

    return read


def label(rows, attribute, row):
    number = rows.attributes[attribute][row]
    return rows.labels[attribute][number] if number >= 0 else None


@tables_of(booked_v0)
def test_booked(table):
    game, cards = table.game, table.game.entities["cards"]
    nation = {name: label(cards, "nation", row) for row, name in enumerate(cards.names)}
    role = {name: label(cards, "kind", row) for row, name in enumerate(cards.names)}
    for name, rating in zip(cards.names, cards.attributes["rating"], strict=True):
        assert name.startswith(
            f"{nation[name]} {role[name]} {rating}" if rating >= 0 else role[name]
        )
    copies = Counter(dict(zip(cards.names, cards.attributes["copies"], strict=True)))
    assert copies == Counter(game.cards.named(game.cards.all()))
    for position, seat, read in moments(table):
        managers, discards = position["managers"], position["discards"]
        assert read("hand").keys() == set(managers[seat]["hand"])
        assert read("spent") == Counter(position["spent"])
        assert Counter(read("pool")) >= Counter(position["deck"])
        assert not {name for name in read("pool") if nation[name]} & read("hand").keys()
        if not position["second_deck"]:
            assert Counter(read("drawn")) + Counter(read("pool")) <= copies
        for place in range(game.seats):
            manager = managers[(seat + place) % game.seats]
            assert read("pitch", place) == Counter(manager["pitch"] + manager["booked"])
            fielded = {nation[name] for name in manager["pitch"]}
            assert {nation[name] for name in read("nation_squad", place)} == fielded
            if place:
                assert read("known", place) == Counter(manager["known"])
        heights = {name: len(discards) - depth for depth, name in enumerate(discards)}
        assert read("discard_height") == {n: h for n, h in heights.items() if nation[n]}
        moves = [position.get("begun", {}), *position["stack"]]
        targets = [move["target"] for move in moves if move.get("target")]
        for where, pile in {"on_top": discards, "at_stake": targets}.items():
            for trait, of in {"kind": role, "nation": nation}.items():
                alike = {n for n in of for top in pile[:1] if of[top] and of[n] == of[top]}
                assert read(f"{trait}_{where}").keys() == alike


@tables_of(champion_v0)
def test_champion(table):
    game, cards = table.game, table.game.entities["cards"]
    teams = {name: label(cards, "team", row) for row, name in enumerate(cards.names)}
    for row, name in enumerate(cards.names):
        colour, number = label(cards, "colour", row), cards.attributes["number"][row]
        player = f"{teams[name]} {colour} {number}"
        assert name == (player if teams[name] else f"{colour} {label(cards, 'kind', row)}")
    assert cards.attributes["copies"].sum() == game.deck.size
    backs = {name: game.deck.back(game.deck.find(name), game.config.backs) for name in cards.names}
    for position, seat, read in moments(table):
        assert read("hand") == Counter(position["hands"][seat])
        assert read("top").keys() == {position["top"]} - {None}
        assert read("discarded") == Counter(position["discards"])
        knowledge = position["knowledge"][seat]
        assert read("held") == Counter(knowledge["located"] + knowledge["in_hands"])
        for letter, pile in zip("ab", position["piles"], strict=True):
            alike = {n for n in backs for top in pile[:1] if backs[n] == backs[top]}
            assert read(f"back_on_pile_{letter}").keys() == alike
        for place in range(game.seats):
            other = (seat + place) % game.seats
            if place:
                located = set(knowledge["located"]) & set(position["hands"][other])
                assert read("known", place).keys() == located
            team = game.deck.teams[game.config.owned_teams(game.deck)[other]]
            assert {teams[name] for name in read("owns_team", place)} == {team}
            held = Counter(backs[name] for name in position["hands"][other])
            assert read("same_backs", place) == {n: held[b] for n, b in backs.items() if held[b]}


@tables_of(card_battler_v0)
def test_card_battler(table):
    seats = table.game.seats
    for position, seat, read in moments(table, 60):
        if "hands" not in position:  # a shoot-out
            continue
        duel, peek = position.get("duel", {}), position.get("peek", {})
        assert read("hand") == Counter(position["hands"][seat])
        assert read("batch") == Counter(position.get("batch", {}).get("cards"))
        assert read("attack") == Counter(duel.get("attack"))
        laid = [read(f"defence_{group}") for group in range(3)]
        assert [*filter(None, laid)] == [*map(Counter, duel.get("defence", []))]
        assert Counter(read("spent")) >= Counter(position.get("discards"))
        assert read("build_up").keys() == {position.get("pause", {}).get("card")} - {None}
        seen = position["pile"][: peek["cards"]] if peek.get("seat") == seat else []
        assert [name for depth in range(3) for name in read(f"top_{depth}")] == seen
        known = {(k["seat"], k["holder"]): k["cards"] for k in position.get("known", [])}
        for place in range(1, seats):
            other = (seat + place) % seats
            assert read("known", place) == Counter(known.get((seat, other)))
            assert read("exposed", place) == Counter(known.get((other, seat)))
    sides = table.game.entities["seats"].attributes["side"]
    assert sides.tolist() == [0, 1, 0, 1][: table.game.seats]


@tables_of(fito_football_v0)
def test_fito_football(table):
    disks = table.game.entities["disks"]
    assert disks.action_kinds == (() if table.game.vector else ("choose",))
    moments_in_play = [each for each in moments(table, 20) if "disks" in each[0]["player_0"]]
    assert moments_in_play
    for position, seat, read in moments_in_play:
        x, y, along, across, set_up_x, set_up_y = (
            np.array([read(name, of="disks").get(disk, 0) for disk in disks.names])
            for name in ("x", "y", "along", "across", "set_up_x", "set_up_y")
        )
        spots, set_up = 80 * (x + 1j * y), 80 * (set_up_x + 1j * set_up_y)
        ahead = 1 if seat == position["half"] - 1 else -1
        for row, place in enumerate(disks.attributes["place"]):
            team, number = position[f"player_{seat ^ place}"], disks.attributes["number"][row]
            if (spot := team["disks"][str(number)]) != IN_GOAL:
                assert spots[row] == pytest.approx(ahead * complex(*spot), abs=1e-3)
            if number > 1:
                homes = team["set_up"]
                home = (FORMATIONS[homes] if isinstance(homes, str) else homes)[number - 2]
                assert set_up[row] == pytest.approx((-1) ** place * complex(*home), abs=1e-3)
        sighted = 160 * (along + 1j * across)  # the same disks, turned and shifted
        assert abs(sighted - sighted[0]) == pytest.approx(abs(spots - spots[0]), abs=1e-3)
        if "chosen" in position:
            assert read("chosen", of="disks") == {f"disk {position['chosen']}": 1}


@pytest.mark.parametrize(
    ("module", "players", "shown"),
    [
        (card_battler_v0, 4, {"nutmeg": "victim", "tiki_taka": "victim"}),
        (champion_v0, 4, {f"offer_face_{f}": f"offered_face_{f}" for f in ("up", "down")}),
    ],
)
def test_an_action_that_names_a_seat_marks_that_seat(module, players, shown):
    env, rng, checked = module.env(players=players), np.random.default_rng(0), set()
    seats = env.game.entities["seats"]
    wanted = {tuple(cell) for cell in np.argwhere(seats.actions >= 0)}
    env.reset(seed=0)
    for _ in range(20_000):
        for row, kind in wanted - checked:
            if seats.actions[row, kind] in legal_actions(env):
                twin = env.clone()
                twin.step(seats.actions[row, kind])
                name = shown[seats.action_kinds[kind]]
                marked = reader(twin, env.agent_selection)(name, of="seats")
                if marked:  # unless forced moves have already resolved it
                    assert list(marked) == [seats.names[row]]
                    checked.add((row, kind))
        if checked == wanted:
            break
        env.step(random_action(env, rng))
        if env.over:
            env.reset()
    assert checked == wanted
