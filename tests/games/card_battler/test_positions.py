"""Options, and positions: defaults, refusals, and damaged ones."""

import copy
import json
import random

import numpy as np
import pytest

from tests.games.card_battler.helpers import (
    BOX,
    CHANCE,
    NUTMEG,
    OVERLAP,
    PENALTY,
    SCREAMER,
    TACKLE,
    now,
    playable,
    sizes,
    team,
)
from tests.games.card_battler.listing import check_invariants
from tests.play import legal, play_randomly, random_action, start, view
from touchline.envs import card_battler_v0
from touchline.envs.core.errors import OptionError, PositionError
from touchline.envs.core.game import copy_of


@pytest.mark.parametrize("options", [{"players": 3}, {"players": 6}, {"tiebreak": "replay"}])
def test_bad_options_are_refused(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        card_battler_v0.env(**options)


def test_an_empty_position_is_a_first_turn_with_dealt_hands():
    env = start(card_battler_v0, {})
    assert (now(env), sizes(env), view(env)["drawable"]) == (("attack", 0), [5, 5], 25)
    assert team(env, 0)["formation"] == "2-1-2"


def test_names_are_read_in_any_spelling():
    env = start(card_battler_v0, {"to_act": "player_1", "hands": [None, ["what_a_screamer"]]})
    assert playable(env) == {SCREAMER}


HELD = {"attack": [CHANCE], "defence": [[TACKLE]]}
NUTMEG_WAITS = {"phase": "attack", "seat": 0, "card": NUTMEG, "victim": 1}


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ({"hands": [["Goal Chanse"], []]}, "did you mean 'Goal Chance'"),
        ({"hands": [[PENALTY], [PENALTY]]}, "the deck has 1 Penalty!"),
        ({"hands": [[]]}, "give 2 hands"),
        ({"hands": [[], [BOX] * 8]}, "at most 7 cards"),
        ({"to_act": 2}, "to_act is no seat at a table of 2"),
        ({"to_act": 1, "active": 0}, "asks side 0"),
        ({"drawable": 26}, "25 cards to draw"),
        ({"pile": [BOX, BOX], "drawable": 1}, "room for 1"),
        ({"set_aside": [BOX]}, "room for 0"),
        ({"discards": [BOX] * 8, "drawable": 25}, "too few cards"),
        ({"last_turn": True, "drawable": 3}, "after drawing has stopped"),
        ({"teams": [{"formation": "2-2-2"}, {}]}, "no formation"),
        ({"teams": [{"bench": ["VAR Goal Check"] * 2}, {}]}, "a bench has 1"),
        ({"teams": [{"switched_to": "5-0-0"}, {}]}, "spends its card"),
        ({"hands": [[], []], "known": [{"seat": 0, "holder": 1, "cards": [BOX]}]}, "does not hold"),
        ({"peek": {"seat": 0, "cards": 2}}, "spends VAR"),
        ({"batch": {"cards": [CHANCE] * 3}}, "over its Attack cap"),
        ({"batch": {"cards": [NUTMEG]}}, "cannot lie in a batch"),
        ({"batch": {"cards": [OVERLAP]}}, "follows a card with a value"),
        ({"phase": "defend"}, "no attack is open"),
        ({"phase": "defend", "duel": HELD}, "already succeeded"),
        ({"phase": "counter", "duel": {"attack": [CHANCE]}}, "falls short"),
        ({"phase": "defend", "duel": {"countered": 80}}, "worth 80"),
        ({"phase": "build up", "hands": [[], []], "pause": NUTMEG_WAITS}, "holds a card"),
        ({"duel": {"countered": 20, "attack": [SCREAMER] * 3 + [OVERLAP] * 2}}, "launched"),
        ({"phase": "defend", "duel": {"countered": 2, "attack": [BOX]}}, "only Overlap"),
        ({"duel": {"countered": 2}, "batch": {"cards": [BOX]}}, "only Overlap"),
        ({"phase": "penalty"}, "a pause goes with"),
        ({"phase": "discard"}, "nothing to discard"),
        ({"phase": "kick"}, "period 'shootout'"),
        ({"choice": "signal"}, "second partner"),
        ({"period": "shootout", "teams": [{"goals": 1}, {}]}, "level match"),
        (
            {"period": "shootout", "teams": [{"kicks": 3, "kicks_scored": 3}, {"kicks": 3}]},
            "decided",
        ),
    ],
)
def test_an_impossible_position_is_refused(position, cause):
    with pytest.raises(PositionError, match=cause):
        start(card_battler_v0, position)


def test_a_period_that_the_tiebreak_rules_out_is_refused():
    with pytest.raises(PositionError, match="rules out extra time"):
        start(card_battler_v0, {"period": "extra first half"}, tiebreak="shootout")


@pytest.mark.parametrize("field", ["spent", "known", "pile_size"])
def test_the_invariants_notice_a_changed_record(field):
    env = start(card_battler_v0)
    changed = copy_of(env.records)
    changed[field] += 1
    with pytest.raises(AssertionError):
        check_invariants(env.game, changed)


def positions_met(players, games):
    env, rng = card_battler_v0.env(players=players), np.random.default_rng(0)
    for seed in range(games):
        env.reset(seed=seed)
        while not env.over:
            yield env.position()
            env.step(random_action(env, rng))


def _slots(table):
    """Every container and key in a position."""
    for key, value in table.items() if isinstance(table, dict) else enumerate(table):
        if key not in ("news", "rng", "format", "game", "steps"):
            yield table, key
            if isinstance(value, dict | list) and key not in (
                "pile",
                "under_half_time",
                "set_aside",
            ):
                yield from _slots(value)


def damaged(position, donor, chance):
    """`position` with a value or two dropped, nudged, or taken from another position."""
    position = copy.deepcopy(position)
    for _ in range(chance.randint(1, 2)):
        table, key = chance.choice(list(_slots(position)))
        kind = chance.randrange(3)
        if kind == 0:
            del table[key]
        elif kind == 1 and isinstance(table[key], int):
            table[key] = (not table[key]) if isinstance(table[key], bool) else chance.randrange(5)
        else:
            key = chance.choice(sorted(donor.keys() - {"news"}))
            position[key] = copy.deepcopy(donor[key])
    return position


def fuzz(players, games, trials):
    chance, rng = random.Random(0), np.random.default_rng(0)
    by_phase = {}
    for position in positions_met(players, games):
        by_phase.setdefault((position["phase"], position.get("choice")), []).append(position)
    env, loaded = card_battler_v0.env(players=players), 0
    low, high = env.game.layout.bounds(players)
    for _ in range(trials):
        position, donor = (chance.choice(chance.choice(list(by_phase.values()))) for _ in range(2))
        try:
            env.reset(seed=0, options={"position": damaged(position, donor, chance)})
        except PositionError:
            continue
        loaded += 1
        for _ in range(3):
            if env.over:
                break
            check_invariants(env.game, env.records)
            numbers = env.observe(env.agent_selection)["observation"]
            assert ((low <= numbers) & (numbers <= high)).all()
            assert len(legal(env)) > 1
            assert env.describe(env.agent_selection)
            env.reset(options={"position": json.loads(json.dumps(env.position()))})
            play_randomly(env, rng, 2)
    return loaded


@pytest.mark.parametrize("players", [2, 4])
def test_a_damaged_position_is_refused_or_plays_on(players):
    assert 30 < fuzz(players, games=3, trials=200) < 190
