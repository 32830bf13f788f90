"""Oversized input is refused in few words and little memory; other spellings read the same."""

import functools
import json
import shutil
import sqlite3
import tracemalloc
import unicodedata
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.samples import SAMPLES
from touchline import TouchlineError
from touchline.agents.policy import Origin, read_origin
from touchline.agents.registry import load_agent
from touchline.arena import Replay, run_tournament
from touchline.arena.tournament.storage.folder import read_plan
from touchline.cli.main import main
from touchline.envs import booked_v0, card_battler_v0, champion_v0
from touchline.envs.core.errors import quoted
from touchline.envs.core.support.config_file import read_config, value_of

HUGE = 16**5000
POLICY = SAMPLES / "policy_format_2.npz"
decomposed = functools.partial(unicodedata.normalize, "NFD")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal(call, *arguments, **keywords):
    tracemalloc.start()
    try:
        with pytest.raises(TouchlineError) as caught:
            call(*arguments, **keywords)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
    assert len(str(caught.value)) < 1000
    return str(caught.value)


def by_cause(*cases):
    return pytest.mark.parametrize(("given", "cause"), cases, ids=[cause for _, cause in cases])


TOML_VALUES = [
    ("{" + "a." * 3000 + "a = 1}", "32 levels"),
    ("{" + "'=' . " * 1000 + "a = 1}", "32 levels"),
    ("[" * 40 + "]" * 40, "32 levels"),
    ("[" * 3000, "32 levels"),
    ("{a=" * 900 + "1" + "}" * 900, "32 levels"),
    *((f"{base}{'1' * 5000}", "500 characters") for base in ("", "0x", "0o", "0b")),
    ("0x" + "f" * 90, "100 digits"),
]


@by_cause(
    *((f"{key} = {value}", cause) for value, cause in TOML_VALUES for key in ("players", "format")),
    ("a." * 20_000 + "a = 1", "32 levels"),
    ("[" + "a." * 20_000 + "a]", "32 levels"),
    ('a = """\n#"""\n' + "b." * 9000 + "b = 1", "32 levels"),
    ("".join(f"k{n}{'.a' * 30} = 1\n" for n in range(3000)), "10,000 keys and values"),
    (f"deck.nations = [{'{x = 1},' * 4000}]", "deck.nations.0: unknown key 'x'"),
    (f"deck.red = '{'9' * 4000}'", "100 characters"),
    (f"['{'a' * 9000}']\n" * 2, "not valid TOML"),
)
def test_a_config(given, cause):
    Path("options.toml").write_text(given)
    assert cause in refusal(booked_v0.GAME.with_options, config="options.toml")


def test_strings_and_comments_count_towards_no_limit():
    long = "a." * 6000 + "1" * 600
    Path("a.toml").write_text(f"# {long}\na = '{long}'\nb = \"\\\"{long}\"\nc = '''\n{long}'''")
    assert read_config("a.toml") == {"a": long, "b": f'"{long}', "c": long}
    assert value_of(long) == long


@by_cause(*TOML_VALUES)
def test_an_option_and_an_agents_setting(given, cause, capsys):
    assert main(["match", "booked", "random", "random", "--option", f"players={given}"]) == 2
    assert cause in capsys.readouterr().err
    assert cause in refusal(
        load_agent, f"search,simulations={given}", booked_v0.GAME.with_options()
    )


@by_cause(
    (["--option", "a." * 5000 + "a=1"] * 2, "32 levels"),
    (["search" + "," * 100_000], "8,192 characters"),
    (["--seed", "9" * 100_000], "invalid int value"),
)
def test_a_long_argument(given, cause, capsys):
    assert main(["match", "booked", "random", "random", *given]) == 2
    message = capsys.readouterr().err
    assert cause in message
    assert len(message) < 2100


def holding_itself():
    loop = []
    loop += [loop, loop, loop]
    return loop


@by_cause(
    ({"news": json.loads("[" * 500 + "]" * 500)}, "32 levels"),
    ({"format": HUGE}, "100 digits"),
    ({HUGE: 1}, "100 digits"),
    ({"steps": -HUGE}, "100 digits"),
    ({"news": [[0] * 1000] * 3000}, "2,000,000 values"),
    ({"news": holding_itself()}, "2,000,000 values"),
    (dict.fromkeys(map(str, range(5000))), "1,000 keys"),
)
def test_a_position_and_keywords(given, cause):
    with pytest.raises(TouchlineError, match=cause):
        booked_v0.env().reset(seed=0, options={"position": given})
    with pytest.raises(TouchlineError, match=cause):
        booked_v0.env(deck=given)


def test_any_value_is_quoted_briefly():
    assert quoted([HUGE]) == "[a number of 20,001 bits]"
    assert len(quoted(holding_itself())) <= 300


def with_text(document, key, text):
    return json.dumps(document | {key: "?"}).replace('"?"', text)


def read_replay(key, text):
    document = json.loads((SAMPLES / "replay_format_1.json").read_text())
    return Replay.from_json(with_text(document, key, text))


def read_tournament(key, text):
    document = json.loads((SAMPLES / "tournament_format_1/tournament.json").read_text())
    Path("tournament.json").write_text(with_text(document, key, text))
    return read_plan(Path())


def read_header(key, text):
    with np.load(SAMPLES / "policy_format_1.npz") as stored:
        arrays = dict(stored)
    header = with_text(json.loads(arrays["header"].tobytes()), key, text)
    np.savez("policy.npz", **arrays | {"header": np.frombuffer(header.encode(), np.uint8)})
    return read_origin("policy.npz")


@pytest.mark.parametrize("read", [read_replay, read_tournament, read_header])
@pytest.mark.parametrize("key", ["options", "format"])
@by_cause(
    ("[" * 900 + "]" * 900, "32 levels"),
    ('{"a":' * 5000 + "1" + "}" * 5000, "32 levels"),
    ("9" * 101, "100 digits"),
    ("9" * 5000, "100 digits"),
    ("[" + "[]," * 300_000 + "0]", "250,000 lists"),
)
def test_json(read, key, given, cause):
    assert cause in refusal(read, key, given)


@pytest.mark.parametrize("item", ['"x"', "null", "{}", "[null]"])
@pytest.mark.parametrize(
    ("read", "key"),
    [(read_replay, "actions"), (read_tournament, "tables"), (read_tournament, "agents")],
)
def test_a_list_is_refused_at_its_first_bad_item(read, key, item):
    message = refusal(read, key, f"[{','.join([item] * 20_000)}]")
    assert f"{key}.0" in message
    assert f"{key}.1" not in message
    assert "after validation" not in message


@pytest.mark.parametrize("read", [read_replay, read_tournament, read_header])
def test_a_format_of_1_point_0_is_1(read):
    assert read("format", "1.0") == read("format", "1")


def test_a_config_and_a_position_of_format_1_point_0():
    Path("a.toml").write_text("format = 1.0\nplayers = 3")
    env = booked_v0.env(config="a.toml")
    env.reset(seed=0)
    position = env.position()
    env.reset(seed=1, options={"position": position | {"format": 1.0}})
    assert (env.position(), env.game.seats) == (position, 3)


def champion_options():
    colours = ["café", "rosé", "green", "blue", "purple"]
    teams = ["São Paulo", "é" * 24, "Malmö", "Ajax"]
    deck = {
        "colours": colours,
        "teams": {team: [f"{colour} {n}" for colour in colours] for n, team in enumerate(teams)},
        "specials": {"cup": {"café": 2}},
    }
    return {"deck": deck, "teams": teams[:2]}


def booked_options():
    deck = booked_v0.GAME.with_options().config.deck.model_dump(mode="json")
    for nation in deck["nations"]:
        nation["name"] = nation["name"].ljust(24, "é")
    return {"deck": deck}


def retyped(document):
    return json.loads(decomposed(json.dumps(document, ensure_ascii=False)))


@pytest.mark.parametrize(
    ("game", "options"), [(champion_v0, champion_options), (booked_v0, booked_options)]
)
def test_decomposed_accents_give_the_same_game(game, options):
    clean, other = game.env(**options()), game.env(**retyped(options()))
    assert other.game.config == clean.game.config
    clean.reset(seed=0)
    assert retyped(clean.position()) != clean.position()
    other.reset(seed=1, options={"position": retyped(clean.position())})
    assert other.position() == clean.position()
    for action, name in enumerate(clean.game.action_names):
        assert name.isascii() or clean.parse_action(decomposed(name)) == action
    stored = Origin.of(clean.game, "", 0)
    assert (
        stored.model_copy(update={"options": retyped(stored.options)}).mismatch(clean.game) is None
    )


def test_a_team_in_both_forms_is_given_twice():
    options = champion_options()
    options["deck"]["teams"][decomposed("Malmö")] = ["green 9"]
    assert "is given twice" in refusal(champion_v0.GAME.with_options, **options)


def test_an_agents_name_is_the_same_in_both_forms_and_its_path_is_kept():
    path = shutil.copy(POLICY, decomposed("é.npz"))

    def run(name, anchor):
        agents = {name: path, "random": "random"}
        return run_tournament("card_battler", agents, "cup", games=2, anchor=anchor, resume=True)

    standings = run(decomposed("Zoë"), "Zoë")
    assert standings["anchor"] == "Zoë"
    assert run("Zoë", decomposed("Zoë")) == standings

    plan = Path("cup/tournament.json")  # as 0.1.0 stored it
    plan.write_text(json.dumps(retyped(json.loads(plan.read_text()))))
    with closing(sqlite3.connect("cup/results.sqlite")) as database, database:
        database.execute("UPDATE plan SET fingerprint = ?", [read_plan(plan.parent).fingerprint()])
    assert run("Zoë", "Zoë") == retyped(standings)


def test_a_replays_names_are_composed():
    replay = Replay.of(card_battler_v0.GAME.with_options(), 0, [], [decomposed("Zoë"), "b"])
    assert replay.names == ("Zoë", "b")
