"""The observation's sections hold what they say."""

import numpy as np
import pytest

from tests.games.card_battler.helpers import (
    CHANCE,
    COUNTER,
    FOUL,
    MAESTRO,
    NUTMEG,
    OVERLAP,
    PENALTY,
    SAVE,
    SCREAMER,
    TACKLE,
    lay,
    names,
    table,
)
from tests.play import play, view
from touchline.envs.card_battler.observation import VIEW
from touchline.envs.card_battler.state import BATCH, DUEL, TEAM, Phase


@pytest.mark.parametrize(
    ("part", "sections", "renamed"),
    [
        (BATCH, VIEW, {"cards": "batch", "value": "batch_value"}),
        (DUEL, VIEW, {}),
        (TEAM, VIEW["seats"].base, {"lines": "formation", "lead": "leads"}),
    ],
)
def test_sections_that_are_copied_whole_lie_as_their_fields_do(part, sections, renamed):
    offsets = np.array([sections.fields[renamed.get(name, name)][1] for name in part.names])
    assert (offsets - offsets[0]).tolist() == [part.fields[name][1] for name in part.names]
    assert offsets[-1] - offsets[0] + 1 == part.itemsize


def test_views_are_relative_to_the_seat():
    env = table([CHANCE], [SAVE, SAVE], home={"formation": "1-1-3", "goals": 6}, away="3-1-1")
    home, away = view(env, "player_0"), view(env, "player_1")
    assert (names(home["hand"]), names(away["hand"])) == ([CHANCE], [SAVE, SAVE])
    assert (home["margin"], away["margin"]) == (4, -4)
    for key, values in {
        "held": [1, 2],
        "goals": [6, 0],
        "active": [1, 0],
        "started": [1, 0],
    }.items():
        assert home[key].tolist() == away[key][::-1].tolist() == values


def test_a_round_is_shown_in_full():
    env = table([SCREAMER, MAESTRO, OVERLAP, FOUL], [TACKLE, SAVE, COUNTER])
    seen = view(lay(env, SCREAMER, MAESTRO), "player_1")
    assert (seen["batch_value"], seen["used"].tolist()) == (6, [0, 1, 1])
    assert seen["role"].tolist() == [[0, 0], [1, 0]]
    seen = view(lay(env, OVERLAP, TACKLE, SAVE))
    assert (names(seen["attack"]), seen["attack_value"]) == ([MAESTRO, OVERLAP, SCREAMER], 12)
    assert (names(seen["defence"][0]), seen["phase"].argmax()) == ([SAVE, TACKLE], Phase.HELD)
    seen = view(lay(play(env, "pass"), COUNTER))
    assert (seen["countered"], seen["active"].tolist(), seen["attacking"].tolist()) == (
        12,
        [1, 0],
        [0, 1],
    )


def test_an_interruption_shows_who_plays_what_on_whom():
    env = play(table([NUTMEG], [FOUL], [PENALTY], [SAVE]), "play Nutmeg on the right")
    seen = view(env, "player_1")
    assert (seen["taker"].tolist(), seen["victim"].tolist()) == ([0, 0, 0, 1], [0, 0, 1, 0])
    assert (seen["build_up"].tolist(), seen["interrupted"].tolist()) == ([1, 0], [1, 0, 0])
    seen = view(play(env, f"foul {NUTMEG}", f"play {PENALTY}"), "player_1")
    assert (seen["phase"].argmax(), seen["taker"].tolist()) == (Phase.PENALTY, [0, 1, 0, 1])
