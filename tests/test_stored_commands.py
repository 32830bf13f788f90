"""No stored file and no request from a browser can make a command run."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.agents.programs.helpers import transcript, unruly
from tests.app.play.client import in_a_loop, play_server
from tests.app.play.rooms.test_rooms import ask_or_end
from tests.arena.contestants import until
from tests.toy.high_card import HighCard
from touchline.agents import load_agent
from touchline.agents.policy.pretrained import pretrained_path
from touchline.agents.training.plan_file import PLAN_FILE
from touchline.arena import Replay, run_tournament, tournament_replay
from touchline.arena.ladder.measuring import place
from touchline.arena.ladder.results import read_ladder
from touchline.cli.main import main
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.config_file import read_config

GAME = find_game("card_battler").with_options()
TRAP = "cmd:touch sprung"
SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture(autouse=True)
def never_sprung(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    assert not list(tmp_path.glob("sprung*"))


def refused(capfd, line, cause):
    assert main(line.split()) == 2
    assert cause in capfd.readouterr().err


def with_header(source, target, edit):
    """A copy of an `.npz` file whose JSON header is edited."""
    arrays = dict(np.load(source))
    header = json.loads(arrays["header"].tobytes())
    edit(header)
    np.savez(target, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})


def test_the_trap_springs_when_a_user_names_it():
    with pytest.raises(OptionError):
        load_agent(TRAP, GAME)
    os.remove("sprung")


def test_a_tournaments_folder(capfd):
    run_tournament(GAME, {"a": "random", "b": "heuristic"}, "cup", games=2, seed=0)
    plan = json.loads(Path("cup/tournament.json").read_text())
    plan["agents"][0]["agent"], plan["left_out"] = TRAP, {TRAP: TRAP}
    Path("cup/tournament.json").write_text(json.dumps(plan))
    refused(capfd, "tournament card_battler --games 4 --add --out cup", "never starts")
    refused(capfd, "tournament card_battler search --add --skip-broken --out cup", "never starts")
    with pytest.raises(OptionError, match="holds another tournament"):
        run_tournament(GAME, {"a": "random", "b": "heuristic"}, "cup", games=2, resume=True)
    tournament_replay("cup", 0).verify()
    assert main(["replay", "cup", "--game", "1"]) == 0


def test_a_replay():
    run_tournament(GAME, {TRAP: "random", f"{TRAP} too": "random"}, "cup", games=2)
    assert TRAP in Replay.read("cup/replays/game-0.json").names
    assert main(["replay", "cup/replays/game-0.json", "--views"]) == 0


@pytest.mark.parametrize("key", ["opponent", "init", "teacher"])
@pytest.mark.parametrize("value", [TRAP, f"  CMD:{TRAP[4:]}"])
def test_a_plan_file(key, value, capfd):
    lines = 'game = "card_battler"', "steps = 1", 'out = "run"', f"{key} = {json.dumps(value)}"
    Path("run.toml").write_text("\n".join(lines))
    refused(capfd, "train --plan run.toml", "no file may run one")


def test_a_plan_that_names_a_program_can_still_be_read():
    Path("run.toml").write_text(f"workers = 3\nopponents = [{{ agent = {TRAP!r} }}]")
    plan = read_config("run.toml", PLAN_FILE)
    assert plan["workers"] == 3
    with pytest.raises(OptionError, match="no file may run one"):
        load_agent(plan["opponents"][0]["agent"], GAME)


@pytest.mark.parametrize(
    "name",
    [
        "touchline.agents.programs.agent:Program,game=['touch']",
        "touchline.agents.programs.agent:Program,command=['touch']",
        f"touchline.agents:load_agent,game={TRAP}",
        f"chat,model={TRAP}",
        f"{pretrained_path(GAME, 1)},network={TRAP}",
    ],
)
def test_a_setting_of_an_agent_that_a_file_may_name(name):
    with pytest.raises(OptionError):
        load_agent(name, GAME)


def test_a_checkpoint(capfd):
    def edit(header):
        header["plan"] |= {"opponents": {TRAP: 1}, "teacher": TRAP, "init": TRAP}

    Path("run").mkdir()
    source = SAMPLES / "run_format_3" / "checkpoint.npz"
    with_header(source, "run/checkpoint.npz", edit)
    origin = json.loads(np.load(source)["header"].tobytes())["plan"]["origin"]
    line = (
        f"train {origin['game']} --steps 9 --seed {origin['seed']} --workers 1 --out run --resume"
    )
    refused(capfd, line, "cannot resume")


def test_a_policy_file(capfd):
    with_header(pretrained_path(GAME, 1), "a.npz", lambda h: h.update(command=TRAP))
    with_header(pretrained_path(GAME, 1), "b.npz", lambda h: h.update(network=TRAP))
    assert main(["match", "card_battler", "a.npz", "random", "--games", "2"]) == 0
    refused(capfd, "match card_battler b.npz random", "touch sprung")


def test_a_ladder():
    stored = read_ladder(SAMPLES / "ladder_format_2.json")
    rungs = {TRAP: stored.rungs["random_v0"], "random_v0": stored.rungs["random_v0"]}
    ladder = stored.model_copy(update={"rungs": rungs, "pairings": ()})
    assert "mine" in place(ladder, find_game(stored.game).with_options(), "mine", "random", 2).rungs


def test_the_name_of_a_file_in_a_folder_or_a_path():
    shutil.copy(pretrained_path(GAME, 1), f"{TRAP}.npz")
    for number, agent in enumerate(["./", Path(f"{TRAP}.npz")]):
        standings = run_tournament(GAME, [agent, "random"], f"cup{number}", games=2)
        assert not standings["forfeits"]
        run_tournament(GAME, [], f"cup{number}", games=4, add=True)


@in_a_loop
async def test_a_request_from_a_browser():
    async with play_server([HighCard.with_options()]) as client:
        status, body = await client.try_room("high_card", ["you", TRAP])
        assert (status, TRAP in body["error"]) == (400, True)
        assert (await client.try_room("high_card", ["you", "random"], options={"a": TRAP}))[
            0
        ] == 400
        socket = await client.connect(*await client.room("high_card", ["you", "random"]))
        await socket.send(type="hint", ask=(await socket.until("ask"))["ask"], agent=TRAP)
        assert "is on offer" in (await socket.until("refused", "hint"))["text"]


@in_a_loop
async def test_a_program_that_the_command_line_offers_plays_in_the_browser():
    heard = Path("heard")
    async with play_server([HighCard.with_options()], {"bot": unruly("echo", heard)}) as client:
        socket = await client.connect(*await client.room("high_card", ["you", "bot"]))
        while ask := await ask_or_end(socket):
            await socket.move(ask, action=ask["buttons"][0]["action"])
        assert "unruly" not in json.dumps(socket.heard)
    until(lambda: len(transcript(heard, "exit")) == len(transcript(heard, "hello")), seconds=20)
    [[end]] = [message["games"] for message in transcript(heard, "end")]
    episodes = {message["decisions"][0]["episode"] for message in transcript(heard, "decide")}
    assert (episodes, end["seat"]) == ({end["episode"]}, 1)
