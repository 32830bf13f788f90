import json

import numpy as np
import pytest

from tests.games import NAMES
from tests.samples import SAMPLES
from tests.tables import MAIN_TABLES
from touchline.arena import Replay, tournament_replay
from touchline.envs import card_battler_v0, fito_football_v0
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import TouchlineError

SAMPLE = SAMPLES / "replay_format_1.json"


def played(game, seed, limit=300):
    env, actions, rng = GameEnv(game), [], np.random.default_rng(0)
    env.reset(seed=seed)
    while not env.over and len(actions) < limit:
        if game.vector:
            actions.append(rng.uniform(-1, 1, len(game.vector)))
        else:
            actions.append(rng.choice(env.last()[0]["action_mask"].nonzero()[0]))
        env.step(actions[-1])
    return env, actions


def check_round_trip(game):
    env, actions = played(game, seed=2**64 - 1)
    replay = Replay.from_json(Replay.of(game, 2**64 - 1, actions).to_json())
    replay.verify()
    *earlier, last = replay.steps()
    assert (len(earlier), last.position()) == (len(actions), env.position())
    assert (replay.result is not None) == env.over


@pytest.mark.parametrize("table", [t for t in MAIN_TABLES if t.name in NAMES], ids=str)
def test_a_replay_plays_the_same_game(table):
    check_round_trip(table.game)


def test_continuous_actions_replay_exactly():
    game = fito_football_v0.GAME.with_options(actions="continuous")
    check_round_trip(game)
    # Its shortest digits, read as a double first, round to the next float32.
    awkward = np.full(len(game.vector), 0x15AE43FD, dtype=np.uint32).view(np.float32)
    stored = Replay.from_json(Replay.of(game, 0, [awkward]).to_json()).actions[0]
    assert np.array_equal(np.float32(stored), awkward)


def test_a_forfeit_is_a_last_step():
    game = card_battler_v0.GAME.with_options()
    env, actions = played(game, seed=1, limit=5)
    replay = Replay.from_json(Replay.of(game, 1, actions, forfeit="timeout").to_json())
    replay.verify()
    assert replay.result.winners == (1 - env.possible_agents.index(env.agent_selection),)
    assert [step.over for step in replay.steps()] == [False] * 6 + [True]


def test_a_replay_of_format_1_opens():
    replay = Replay.read(SAMPLE)
    replay.verify()
    assert replay.to_json() == SAMPLE.read_text().replace('"random"', '"random_v0"')


@pytest.mark.parametrize(
    ("version", "names"),
    [(2, ("pretrained_v0,temperature=0 #2", "Ada")), (3, ("pretrained,temperature=0 #2", "Ada"))],
)
def test_a_bare_name_in_an_earlier_format_means_version_0(version, names):
    changes = {"format": version, "names": ["pretrained,temperature=0 #2", "Ada"]}
    assert Replay.from_json(json.dumps(json.loads(SAMPLE.read_text()) | changes)).names == names


def test_a_tournament_of_format_1_gives_its_games():
    replays = [tournament_replay(SAMPLES / "tournament_format_1", game) for game in range(6)]
    assert Replay.read(SAMPLE) in replays
    assert "forfeit" in {replay.result.ending for replay in replays}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_replay_may_be_saved_by_any_editor(encoding):
    text = SAMPLE.read_text().replace("\n", "\r\n").replace('"seed"', '"Seed"')
    assert Replay.from_json(text.encode(encoding)) == Replay.read(SAMPLE)


@pytest.mark.parametrize(
    ("key", "change", "cause"),
    [
        ("format", lambda _: 4, "has format 4; this release reads 1 to 3"),
        ("game", lambda _: "os.path", "unknown game"),
        ("version", lambda _: 7, "no version 7"),
        ("options", lambda _: {"config": str(SAMPLE)}, "unknown key 'config'"),
        ("seed", lambda seed: seed + 1, "cannot be played"),
        ("seed", lambda _: -1, "seed: should be greater"),
        ("names", lambda _: ["alone"], "1 names are given for 2 seats"),
        ("actions", lambda actions: actions[:-1], "do not end the game"),
        ("actions", lambda actions: [*actions, 0], "goes on after the game's end"),
        ("actions", lambda actions: [10**30, *actions], "action 1 cannot be played"),
        ("actions", lambda _: [[0.5]], "one whole number"),
        ("actions", lambda _: ["pass"], "actions.0"),
        ("result", lambda _: None, "states no result"),
        ("result", lambda result: result | {"winners": []}, "states a draw"),
        ("result", lambda result: result | {"digest": "0"}, "another final state"),
        ("result", lambda result: result | {"forfeit": "x"}, "a forfeit after"),
    ],
)
def test_a_mismatch_is_named(key, change, cause):
    table = json.loads(SAMPLE.read_text())
    with pytest.raises(TouchlineError, match=cause):
        Replay.from_json(json.dumps(table | {key: change(table[key])})).verify()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ('{"format": 1, "game"', "not valid JSON"),
        (b"\xff\xd8\xff\xe0", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"format": 1, "seed": 1, "seed": 2}', "given twice"),
        ("[1]", "no format number"),
        ('{"format": 1}', "game: is required"),
        (" " * 4_000_001, "over the limit of 4 MB"),
    ],
    ids=range(8),
)
def test_a_damaged_file_is_named(text, cause):
    with pytest.raises(TouchlineError, match=cause):
        Replay.from_json(text)
