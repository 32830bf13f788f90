"""Declarations of entities, right and wrong, on the toy game."""

import pickle
import warnings
from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.toy.high_card import ACTIONS, CARDS, HighCard
from tests.toy.test_contract import CONTRACT
from touchline.authoring import Entity
from touchline.testing import entities as suite


def card(at, number):
    return Entity(
        str(number),
        {"parity": "odd" if number % 2 else "even"} | ({"rank": number} if number else {}),
        {"hand": at["hand"][number], "pile": at["pile"][:, number]},
        {"play": ACTIONS.play + number},
    )


def declared(change=lambda cards, at: cards, seats=(), players=3, needs="hand"):
    needed = {"play": needs}

    class Declared(HighCard):
        action_needs = needed

        def declare_entities(self, at):
            return {"cards": change([card(at, n) for n in range(CARDS)], at), "seats": seats}

    return Declared.with_options(players=players)


def first(**parts):
    return lambda cards, at: [replace(cards[0], **parts), *cards[1:]]


def test_a_game_without_a_declaration_has_its_seats_and_loses_nothing():
    entities = HighCard.with_options(players=3).entities
    assert list(entities) == ["seats"]
    assert entities["seats"].names == ("you", "left 1", "left 2")
    assert entities["seats"].channels[-2:] == ("pile[19]", "held")
    assert [*entities.other_columns, *entities["seats"].columns.flat] == [*range(20 + 3 * 21)]
    assert entities.other_actions.tolist() == [*range(CARDS)]
    with pytest.raises(KeyError, match="no entities 'cards', only seats"):
        entities["cards"]


def test_what_the_cards_use_is_taken_from_the_seats_and_the_others():
    entities = declared().entities
    assert entities["seats"].channels == ("held",)
    assert entities["cards"].by_seat.columns[2, :, 0].tolist() == [22, 43, 64]
    assert len(entities.other_columns) == len(entities.other_actions) == 0


def test_attributes_are_numbers_and_their_groups_leave_out_rows_without_one():
    cards = declared().entities["cards"]
    assert cards.labels == {"parity": ("even", "odd")}
    assert cards.attributes["rank"][:3].tolist() == [-1, 1, 2]
    assert (cards.groups("parity") @ np.arange(CARDS)).tolist() == [90, 100]
    assert cards.groups("rank").sum(axis=0).tolist() == [0] + 19 * [1]


@pytest.mark.parametrize("convert", [np.asarray, torch.as_tensor])
def test_a_lacking_channel_reads_0_and_cannot_be_indexed_by_mistake(convert):
    cards = declared(first(columns={"extra": 5})).entities["cards"]
    observation = convert(np.arange(1, 2 * 83 + 1).reshape(2, 83))
    with warnings.catch_warnings(action="error"):
        partial, by_seat = cards.partial.read(observation), cards.by_seat.read(observation)
    assert (cards.channels, cards.partial.names) == ((), ("extra", "hand"))
    assert partial[0, :2].tolist() == [[6, 0], [0, 2]]
    assert by_seat[0, :2, :, 0].tolist() == [[0, 0, 0], [22, 43, 64]]
    assert observation[0, 0] == 1
    with pytest.raises(IndexError):
        observation[..., cards.partial.columns]


def test_a_pickled_game_holds_no_entities():
    game = HighCard.with_options()
    assert game.entities is game.entities
    assert b"entities" not in pickle.dumps(game)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"change": first(name="1")}, "'cards' are declared wrongly: the name '1' is given twice"),
        ({"change": lambda cards, at: []}, "at least one entity"),
        ({"change": first(actions={"play": 1})}, "the action 1 is given twice"),
        ({"change": first(actions={"play": CARDS})}, "play has 20, which is no index from 0 to 19"),
        ({"change": first(columns={"hand": -1})}, "hand has -1, which is no index"),
        ({"change": first(columns={"hand": 0.5})}, "hand has 0.5, which is no index"),
        ({"change": first(columns={"pile": [20, 41]})}, r"pile has the shape \(2,\)"),
        ({"change": first(attributes={"parity": 0})}, "parity must be a label in all rows"),
        ({"change": first(attributes={"rank": 0.5})}, "or a whole number from 0"),
        ({"seats": [Entity.seat(3)]}, "a place below 3"),
        ({"seats": [Entity.seat(1), Entity.seat(1)]}, "declare a seat once"),
    ],
)
def test_a_malformed_declaration_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        _ = declared(**arguments).entities


def swapped(part):
    def change(cards, at):
        a, b, *rest = cards
        return [
            replace(a, **{part: getattr(b, part)}),
            replace(b, **{part: getattr(a, part)}),
            *rest,
        ]

    return change


def check(game):
    observation, mask = suite.decisions(CONTRACT.tables[0])
    suite.assert_nothing_is_left_out(game, observation)
    suite.assert_needs_are_met(game, observation, mask)
    suite.assert_names_agree(game)


def test_the_suite_passes_a_right_declaration():
    check(declared(players=2))
    suite.assert_alike([declared(players=2), declared(players=6)])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"change": lambda cards, at: cards[1:]}, r"the columns \[ 0 20 41\] are in use"),
        ({"change": swapped("columns")}, r"play is legal for \['0', '1'\], though their hand is 0"),
        ({"change": swapped("actions")}, "play is legal for"),
        ({"change": swapped("name")}, "the action 'play 0' is declared for '1'"),
        ({"needs": "pile"}, "though their pile is 0"),
        ({"needs": "hnad"}, "the channel hnad"),
        (
            {"change": lambda cards, at: [replace(c, actions={}) for c in cards]},
            "no kind of action",
        ),
    ],
)
def test_the_suite_catches_a_planted_mistake(arguments, message):
    with pytest.raises(AssertionError, match=message):
        check(declared(players=2, **arguments))


def test_the_suite_catches_channels_that_follow_the_table_size():
    def flat(cards, at):
        return first(columns={f"pile {n}": pile[0] for n, pile in enumerate(at["pile"])})(cards, at)

    with pytest.raises(AssertionError, match="differ with 3 seats"):
        suite.assert_alike([declared(flat, players=2), declared(flat, players=3)])
