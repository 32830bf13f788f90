"""The compact view: short, with all that the usual one tells, and with no hidden card."""

import dataclasses
import functools
import itertools
import re

import numpy as np
import pytest

from tests.tables import CONTRACTS
from touchline.agents import Views
from touchline.envs.core import seat_view
from touchline.envs.core.text.move_lists import folded

tables = pytest.mark.parametrize("table", [t for c in CONTRACTS for t in c.main_tables], ids=str)
# The sections that only the usual view puts in words, because something else implies them.
IMPLIED = {
    "card_battler": {"choice", "held"},  # by the legal moves; by the viewer's hand
    "champion": {"phase", "cards"},  # likewise
    "booked": {"squads", "held"},  # by the pitches; by the viewer's hand
    "fito_football": set(),
}


@functools.cache
def decisions(table):
    """Envs along some random games."""
    batch, envs = table.batch(4, history=True), []
    batch.reset()
    for turn in range(240):
        envs += [batch.env(turn // 6 % 4)] if turn % 6 == 0 else []
        batch.step(batch.sample())
    return [env for env in envs if not env.over]


def compact(env, since=False):
    return Views.of(env).describe(0, since_last_decision=since, compact=True)


def unfolded(text):
    """The names in a list of moves, read as the key says."""
    names = []
    for entry in re.findall(r"(?:\{.*?\}|[^,{])+", text):
        parts = re.split(r"\{(.*?)\}", entry.strip())
        choices = [alternatives(part) if n % 2 else [part] for n, part in enumerate(parts)]
        names += map("".join, itertools.product(*choices))
    return sorted(names)


def alternatives(text):
    if not (found := re.fullmatch(r"(\S+)\.\.(\S+)(?: by (\S+))?", text)):
        return text.split(", ")
    first, last, step = (float(number or 1) for number in found.groups())
    return [f"{number:g}" for number in np.arange(first, last + step / 2, step)]


def test_moves_are_folded_into_ranges_and_alternatives():
    names = ["x -7.5", "x -2.5", "x 2.5", "x 10", "play A", "play B", "drop A", "drop B", "pass"]
    assert folded(names) == "x {-7.5..2.5 by 5}, x 10, {play, drop} {A, B}, pass"


@tables
def test_any_set_of_moves_is_read_back_from_its_list(table):
    rng, names = np.random.default_rng(0), [] if table.game.vector else table.game.action_names
    for share in (0.1, 0.5, 0.9, 1):
        some = [name for name in names if rng.random() < share]
        assert unfolded(folded(some)) == sorted(some)


@tables
def test_it_has_the_legal_moves_and_every_event_since_the_last_decision(table):
    game, told = table.game, 0
    for env in decisions(table):
        views, text = Views.of(env), compact(env, since=True)
        if not game.vector:
            legal = [game.action_names[one] for one in np.flatnonzero(views.action_mask[0])]
            assert unfolded(text.split("Legal moves: ")[1]) == sorted(legal)
        usual = views.describe(0, since_last_decision=True).partition("last decision:\n")[2]
        for event in re.findall(r"^  (.+?)\.?$", usual, re.M):
            for name, short in {"player_": "P", **game.abbreviations}.items():
                event = event.replace(name, short)
            assert event in text.partition("\nNew: ")[2]
            told += 1
    assert told


@tables
def test_it_shows_no_hidden_card(table):
    for seed, env in enumerate(decisions(table)):
        assert compact(env.determinize(env.agent_selection, seed)) == compact(env)


@tables
def test_it_is_at_most_half_as_long(table):
    """CI has no tokenizer, so this splits as many do: words, marks, and each digit apart."""

    def length(texts):
        return len(re.findall(r"[A-Za-z]+|\S|\n| (?=\d)", "\n".join(texts)))

    usual = [Views.of(env).describe(0, since_last_decision=True) for env in decisions(table)]
    assert length(compact(env, since=True) for env in decisions(table)) <= length(usual) / 2


def in_both_forms(game, seen):
    try:
        return game.describe(seen), game.describe_compactly(seen)
    except (LookupError, StopIteration, TypeError, ValueError):  # the mix is no possible view
        return None


@tables
def test_it_changes_with_every_section_that_changes_the_usual_view(table):
    game, lost, noticed = table.game, set(), set()
    seen = [
        seat_view.seat_view_of(game, env.records.copy(), int(env.records["seat"][0]))
        for env in decisions(table)
    ]
    for one, other in zip(seen, seen[7:], strict=False):
        usual, short = in_both_forms(game, one)
        for name, section in other.view.items():
            if np.array_equal(section, one.view[name]):
                continue
            mixed = dataclasses.replace(one, view=one.view | {name: section})
            if (texts := in_both_forms(game, mixed)) and texts[0] != usual:
                (lost if texts[1] == short else noticed).add(name)
    assert len(noticed) > 5
    assert lost - IMPLIED[table.name] == set()
