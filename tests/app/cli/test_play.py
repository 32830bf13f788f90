"""`touchline play` on the command line."""

import asyncio
import contextlib
import importlib.util
import json
import shlex
import socket
import urllib.request

import pytest

from touchline.cli import play
from touchline.cli.main import _parser, main
from touchline.envs import catalog


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("play chess", "unknown game"),
        ("play --option players=3", "need a GAME"),
        ("play booked --option players=9", "players"),
        ("play --port 70000", "--port must be"),
        ("play --seed -1", "seed must be"),
        ("play --host ''", "--host needs"),
        ("play --agent policy.npz", "NAME=AGENT"),
        ("play --agent Random=search", "is taken"),
        ("play --agent you=search", "is taken"),
        ("play --agent mine=absent/policy.npz", "absent"),
    ],
)
def test_bad_arguments_are_refused_before_serving(capsys, line, cause):
    assert main(shlex.split(line)) == 2
    assert cause in capsys.readouterr().err


def test_the_lobby_starts_on_the_chosen_version_and_leaves_out_a_broken_presenter(
    toy_versions, monkeypatch
):
    def offered(*words):
        lobby = play._lobby(_parser().parse_args(["play", *words]))
        return [game["versioned_name"] for game in lobby.listing]

    assert offered("high_card_v0") == ["high_card_v0", *catalog.BUILT_IN, "high_card_v1"]
    assert offered("high_card") == ["high_card_v1", *catalog.BUILT_IN, "high_card_v0"]
    monkeypatch.setattr(toy_versions[1], "presenter", "no_such_module:Presenter")
    with pytest.warns(UserWarning, match="high_card_v1 is left out: cannot load the presenter"):
        assert offered() == [*catalog.BUILT_IN, "high_card_v0"]


def test_a_missing_extra_and_a_taken_port_are_explained(capsys, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["play", "--no-browser", "--port", str(taken.getsockname()[1])]) == 2
    assert "try --port" in capsys.readouterr().err
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert main(["play"]) == 2
    assert 'pip install ".[play]"' in capsys.readouterr().err


def test_it_serves_on_loopback_with_the_options_and_agents_given(capsys, monkeypatch):
    answers = []

    async def visit():
        url = capsys.readouterr().out.split()[3]
        assert url.startswith("http://127.0.0.1:")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        table = json.dumps({"game": "champion", "seats": 3}).encode()
        for path, body in (("games", None), ("table", table)):
            request = urllib.request.Request(f"{url}api/{path}", body, {"Origin": url[:-1]})
            with contextlib.closing(await asyncio.to_thread(direct.open, request)) as response:
                answers.append(json.load(response))

    monkeypatch.setattr(play, "_until_interrupted", visit)
    line = "play champion --port 0 --no-browser --option players=5 --option rounds_to_win=2"
    assert main([*line.split(), "--agent", "trio=tests.app.play.own_agents:for_three"]) == 0
    games, table = answers
    assert (games[0]["name"], games[0]["seats"], len(games)) == ("champion", 5, 4)
    assert games[0]["options"]["rounds_to_win"]["value"] == 2
    assert "trio" in table["agents"]
