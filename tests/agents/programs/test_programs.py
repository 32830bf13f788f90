"""Programs as agents in matches and single-seat envs, and the starters."""

import copy
import os
import shutil
import sys

import gymnasium
import numpy as np
import pytest

from tests.agents.programs.helpers import STARTERS, command, transcript, unruly
from tests.arena.contestants import first_legal
from touchline.agents import Abilities, load_agent, make_text_env
from touchline.agents.programs import agent, session
from touchline.arena import Match
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import ActionError, OptionError

GAME = find_game("card_battler").with_options()
PYTHON_STARTER = command(sys.executable, "-I", "-S", STARTERS / "starter.py")  # with no package


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("card_battler", {}),
        ("champion", {"max_steps": 60}),
        ("booked", {"max_steps": 60}),
        ("fito_football", {"max_steps": 30, "actions": "continuous"}),
    ],
)
def test_both_starters_play_the_same_legal_games(name, options):
    if not shutil.which("node") and not os.environ.get("CI"):
        pytest.skip("the JavaScript starter needs node on the PATH")
    game, moves = find_game(name).with_options(**options), []
    for starter in (PYTHON_STARTER, command("node", STARTERS / "starter.js")):
        match = Match(game, [starter, "random"], seed=3)
        result = match.play(6)
        assert "forfeit" not in result.endings
        moves.append((result.decisions, result.tallies, match._first_game[0].tolist()))
    assert moves[0] == moves[1]


class Witness(Abilities):
    """Plays as `unruly` does, and notes what the protocol should say."""

    def __init__(self):
        self.decisions, self.ends = [], []

    def __call__(self, views):
        for row in range(len(views)):
            self.decisions.append(
                {
                    "seat": views.seat[row],
                    "first": views.first[row],
                    "seed": views.seeds[row] >> np.uint64(32),
                    "legal": views.action_mask[row].nonzero()[0].tolist(),
                    "view": {name: part[row].tolist() for name, part in views.decode().items()},
                }
            )
        vector = views.game.vector
        return np.full((len(views), len(vector)), 0.5) if vector else first_legal(views)

    def game_over(self, ends):
        for row in range(len(ends)):
            view = {name: part[row].tolist() for name, part in ends.decode().items()}
            self.ends.append(
                {"seat": ends.seat[row], "score": ends.score[row], "ending": ends.ending[row]}
                | {"view": view}
            )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("card_battler", {"players": 4}),
        ("fito_football", {"max_steps": 9, "actions": "continuous"}),
    ],
)
def test_a_program_is_sent_what_a_python_agent_is_given(name, options, tmp_path):
    game, witness, path = find_game(name).with_options(**options), Witness(), tmp_path / "heard"
    Match(game, [witness, "random"]).play(4)
    (match := Match(game, [unruly("echo", path), "random"])).play(4)
    match.agents[0].close()
    [hello] = transcript(path, "hello")
    assert (hello["protocol"], hello["game"]) == (1, game.versioned_name())
    assert game.from_dict(hello["options"]).options_hash == game.options_hash
    assert (hello["actions"] or hello["vector"]) == list(game.vector or game.action_names)
    decisions = [one for message in transcript(path, "decide") for one in message["decisions"]]
    ends = [one for message in transcript(path, "end") for one in message["games"]]
    assert {one.pop("episode") for one in decisions} <= {one.pop("episode") for one in ends}
    for one in (*decisions, *ends):
        for section, numbers in one["view"].items():
            assert list(np.shape(numbers)) == hello["sections"][section]["shape"]
            one["view"][section] = np.array(numbers, game.layout.dtype).tolist()
    assert (decisions, ends) == (witness.decisions, witness.ends)


def test_a_program_may_ask_for_text_and_answer_in_words():
    results = [Match(GAME, [one, "random"]).play(2) for one in (unruly("wordy"), first_legal)]
    assert results[0].decisions == results[1].decisions


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        (unruly("stillborn"), "it ended with exit status 1"),
        (unruly("old"), 'answer the greeting with {"protocol": 1}'),
        (unruly("picky"), "it will not play: 'I only play chess'"),
        (unruly("typo"), "unknown section 'hands'; did you mean 'hand'"),
        (unruly("key"), "unknown key 'section'; did you mean 'sections'"),
        ("cmd:no-such-program-here", "there is no program 'no-such-program-here'"),
        ("cmd: ", "names no program"),
        ("cmd:bot 'open", "No closing quotation"),
    ],
    ids=lambda text: text[-12:],
)
def test_a_program_that_cannot_start_is_refused_with_the_cause(name, cause):
    with pytest.raises(OptionError, match=cause):
        load_agent(name, GAME)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("garbage", "it wrote 'thinking...', which is no JSON object"),
        ("twice", '{"id": 1, "actions": .*} was due'),
        ("flood", "a line of over 1,000,000 bytes"),
        ("crash", "it ended with exit status 1"),
        ("short", "actions must be 1, one a decision, not 0"),
        ("true", "cannot be true or false"),
        ("mask", "is not legal"),
    ],
)
def test_a_fault_stops_a_match_with_the_cause(fault, cause):
    with pytest.raises(ActionError, match=cause):
        Match(GAME, [unruly(fault), "random"]).play(1)


def test_silence_is_not_waited_for_for_ever(monkeypatch):
    match = Match(GAME, [unruly("silence"), "random"])
    monkeypatch.setattr(agent, "PATIENCE_SECONDS", -0.9)
    with pytest.raises(ActionError, match="no reply within"):
        match.play(1)
    monkeypatch.setattr(session, "GREETING_SECONDS", 0.1)
    with pytest.raises(OptionError, match=r"did not answer the greeting .* flush"):
        load_agent(unruly("mute"), GAME)


def test_a_command_is_split_as_words_and_no_shell_sees_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = '"two words" a,b=c $HOME ~ * ; touch made && $(touch made) `touch` > made'
    load_agent(f"{unruly('echo', 'heard')} {words}", GAME).close()
    [last] = transcript(tmp_path / "heard", "exit")
    assert last["arguments"] == ["two words", *words.split()[2:]]
    assert os.listdir() == ["heard"]


def test_a_script_without_an_interpreter_is_not_given_to_a_shell(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for name, cause in (("bot", "exit status 126"), ("bot.bat", "only a shell can run")):
        (tmp_path / name).write_text("touch made\n")
        (tmp_path / name).chmod(0o755)
        with pytest.raises(OptionError, match=cause):
            load_agent(f"cmd:./{name}", GAME)
    assert "cannot run ./bot: Exec format error" in capfd.readouterr().err
    assert not (tmp_path / "made").exists()


def trace(env, steps):
    _, info = env.reset(seed=5)
    seen = []
    for _ in range(steps):
        observation, reward, over, _, info = env.step(info["action_mask"].argmax(axis=-1))
        seen.append((observation.tolist(), np.array(reward).tolist()))
        if np.ndim(over) == 0 and over:
            break
    return seen


def test_a_program_is_the_opponent_of_an_env_and_ends_with_it(tmp_path):
    path = tmp_path / "heard"
    own, plain = (
        gymnasium.make("touchline/CardBattler-v0", opponent=one, disable_env_checker=True)
        for one in (unruly("echo", path), first_legal)
    )
    assert trace(own, 20) == trace(plain, 20)
    assert trace(own, 999) == trace(plain, 999)
    twin = copy.deepcopy(own)
    own.close()
    ends = [one for message in transcript(path, "end") for one in message["games"]]
    assert [(one["ending"] == "abandoned", one["score"] is None) for one in ends] == [
        (True, True),
        (False, False),
    ]
    assert len(transcript(path, "exit")) == 1
    assert trace(twin, 20) == trace(plain, 20)
    twin.close()


def test_a_program_is_the_opponent_of_vector_and_text_envs(tmp_path):
    own, plain = (
        gymnasium.make_vec("touchline/CardBattler-v0", 3, opponent=one)
        for one in (unruly("echo", tmp_path / "heard"), first_legal)
    )
    assert trace(own, 150) == trace(plain, 150)
    own.close()
    assert transcript(tmp_path / "heard", "exit")
    own, plain = (make_text_env(GAME, 2, one, seed=1) for one in (unruly("wordy"), first_legal))
    assert own.reset() == plain.reset()
