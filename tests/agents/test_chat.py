import json
import threading

import numpy as np
import pytest

from tests.agents import talkers
from tests.app.play.client import in_a_loop, play_server
from tests.arena.tournament.folders import games_of
from touchline.agents import ChatAgent, Views, load_agent
from touchline.agents.memory import Memories
from touchline.agents.registry import named_agent
from touchline.agents.single_seat.slots import Slots
from touchline.arena import Match, Replay, run_tournament, tournament_replay
from touchline.cli.main import main
from touchline.envs import card_battler_v0, fito_football_v0
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import ActionError, OptionError

MUMBLER = "tests.agents.talkers:mumbles_in_seat_0"
GAME = card_battler_v0.GAME.with_options(tiebreak="draw")
FORMS = {
    "discrete": (card_battler_v0.GAME, {}),
    "continuous": (fito_football_v0.GAME, {"actions": "continuous", "half_seconds": 10}),
}


def game_of(form, on_illegal):
    game, options = FORMS[form]
    return game.with_options(on_illegal=on_illegal, **options)


def opening():
    env = GameEnv(GAME)
    env.reset(seed=0)
    return env


def recording(model):
    calls = []
    return calls, lambda messages: calls.append(messages) or model(messages)


@pytest.mark.parametrize("form", FORMS)
def test_a_misread_reply_follows_on_illegal_in_its_own_game_of_a_match(form):
    with pytest.raises(ActionError, match="Hmm"):
        Match(game_of(form, "raise"), [MUMBLER, "random"]).play(4)
    match = Match(game := game_of(form, "forfeit"), [MUMBLER, "random"])
    assert match.play(4).endings["forfeit"] == 2
    *_, last = match.watch(GameEnv(game))
    assert last.describe().endswith("player_1 wins (forfeit).")
    first, again = (Match(game_of(form, "random"), [MUMBLER, "random"]).play(4) for _ in range(2))
    assert "forfeit" not in first.endings
    assert first.as_json() == again.as_json()


@pytest.mark.parametrize(
    ("form", "on_illegal", "forfeits"),
    [("discrete", "raise", 2), ("continuous", "forfeit", 2), ("continuous", "random", 0)],
)
def test_a_tournament_stores_and_replays_games_with_misread_replies(
    form, on_illegal, forfeits, tmp_path
):
    run_tournament(game_of(form, on_illegal), [MUMBLER, "random"], tmp_path, games=4)
    replays = [tournament_replay(tmp_path, number) for number in range(4)]
    lost = [replay for replay in replays if replay.result.forfeit]
    assert len(lost) == forfeits
    assert all(one.names[0] == MUMBLER and "Hmm" in one.result.forfeit for one in lost)


def test_a_single_seat_envs_opponent_forfeits_by_a_misread_reply():
    game = card_battler_v0.GAME.with_options(on_illegal="forfeit", first_player=1)
    seats = Slots(game, 2, MUMBLER, None)
    seats.seed(seats.everyone, seats.everyone)
    seats.restart(seats.everyone)
    assert seats.seat.tolist() == [0, 1]
    assert seats.play(seats.look(seats.everyone)[1].argmax(axis=1)).tolist() == [0, 1]


@in_a_loop
async def test_in_the_browser_a_misread_reply_forfeits_and_the_game_can_be_saved():
    async with play_server([game_of("discrete", "forfeit")], {"mumbler": MUMBLER}) as client:
        code, token = await client.room("card_battler", ["mumbler", "you"])
        socket = await client.connect(code, token)
        await socket.until("room", status="over")
        assert socket.last("table")["result"] == "player_1 wins (forfeit)."
        _, document = await client.request("GET", f"/api/rooms/{code}/replay")
        Replay.from_json(json.dumps(document)).verify()


def test_the_chat_has_the_rules_and_all_since_the_last_decision():
    env, (calls, model) = opening(), recording(talkers.first_move)
    agent = ChatAgent(model)
    for _ in range(12):
        view = env.describe(env.agent_selection, since_last_decision=True)
        env.step(env.parse_action(agent(Views.of(env))[0]))
        system, question = calls[-1]
        assert system["content"].startswith(GAME.rules_text)
        assert question["content"].startswith(view)
    assert agent.counts() == {"replies": 12, "misread": 0, "given_up": 0}


@pytest.mark.parametrize(
    ("reply", "cause"), [("Hmm.", "no action is named"), ("launch", "launch is not legal now")]
)
def test_a_retry_says_what_was_wrong_and_is_counted(reply, cause):
    calls, model = recording(lambda messages: reply)
    agent = ChatAgent(model, retries=2)
    assert agent(Views.of(opening())) == [reply]
    assert calls[1][-2] == {"role": "assistant", "content": reply}
    assert cause in calls[1][-1]["content"]
    assert agent.counts() == {"replies": 3, "misread": 3, "given_up": 1}


def test_after_reasoning_only_the_move_line_is_read():
    agent = ChatAgent(lambda _: "formation 1-2-2 is weak.\n**Move:** formation 3-1-1\n")
    env = opening()
    assert env.action_name(env.parse_action(agent(Views.of(env))[0])) == "formation 3-1-1"


def test_an_illegal_choice_is_sent_back_and_a_move_that_it_turned_down_is_not_played():
    replies = iter(["I reject formation 3-1-1.\nFinal answer: launch", "Move: formation 2-1-2"])
    env, (calls, model) = opening(), recording(lambda messages: next(replies))
    [reply] = ChatAgent(model)(Views.of(env))
    assert "launch is not legal now" in calls[1][-1]["content"]
    assert env.action_name(env.parse_action(reply)) == "formation 2-1-2"


@pytest.mark.parametrize("nothing", [None, "", " \n"])
def test_an_empty_reply_is_asked_for_again_and_leaves_no_empty_turn(nothing):
    replies = iter([nothing, "Hmm.", nothing, nothing, nothing, "Move: formation 2-1-2"])
    calls, model = recording(lambda messages: next(replies))
    agent, views = ChatAgent(model, retries=3, memory=2), Views.of(opening())
    agent(views)
    views.first = np.array([False])
    assert agent(views) == ["Move: formation 2-1-2"]
    assert agent.counts() == {"replies": 6, "misread": 5, "given_up": 1}
    assert calls[1][-1]["content"].startswith(calls[0][-1]["content"] + "\nYour reply was empty")
    for _, *turns in calls:
        assert all(turn["content"].strip() for turn in turns)
        roles = [turn["role"] for turn in turns]
        assert roles == ["user", "assistant"] * (len(turns) // 2) + ["user"]


def test_a_model_that_never_replies_is_left_to_on_illegal():
    silent = ChatAgent(lambda messages: None)
    assert Match(game_of("discrete", "forfeit"), [silent, "random"]).play(2).endings["forfeit"] == 2


def test_a_log_is_added_to_but_no_other_file_is(tmp_path):
    log, source = tmp_path / "log.jsonl", tmp_path / "mine.py"
    for _ in range(2):
        ChatAgent(talkers.first_move, log=log)(Views.of(opening()))
    assert len(log.read_text().splitlines()) == 2
    source.write_text("import os\n")
    with pytest.raises(OptionError, match="is not a chat's log"):
        ChatAgent(talkers.first_move, log=source)
    assert source.read_text() == "import os\n"


def test_memory_is_bounded_and_holds_one_seats_own_game():
    calls, model = recording(talkers.first_move)
    agent = ChatAgent(model, memory=2)
    Match(GAME.with_options(max_steps=20), [agent, agent]).play(3)
    lengths = [len(messages) for messages in calls]
    assert (lengths.count(2), lengths.count(4), max(lengths)) == (6, 6, 6)
    assert all(len({m["content"].splitlines()[0] for m in call[1::2]}) == 1 for call in calls)


def test_the_episodes_unseen_for_longest_are_forgotten(monkeypatch):
    monkeypatch.setattr("touchline.agents.memory._LEAST_EPISODES", 0)
    memories, old, recent = Memories(list), Views.of(opening()), Views.of(opening())
    for views in (old, recent):
        memories.of(views)[0].append("kept")
        views.first = np.array([False])
    for _ in range(16):
        memories.of(Views.of(opening()))
        assert memories.of(recent) == [["kept"]]
    assert memories.of(old) == [[]]


def test_the_command_line_counts_misread_replies(capsys):
    chat = "chat,model=tests.agents.talkers:needs_a_retry"
    assert main(["match", "card_battler", chat, "random", "--games", "2", "--json"]) == 0
    counts = json.loads(capsys.readouterr().out)["agents"][0]
    assert counts["replies"] == 2 * counts["misread"] > 0 == counts["given_up"]


def test_a_chat_plays_a_tournament_by_name_and_logs_its_replies(tmp_path):
    chat = f"chat,model=tests.agents.talkers:needs_a_retry,log={tmp_path / 'log.jsonl'}"
    agents = {"named": chat, "given": ChatAgent(talkers.first_move)}
    assert run_tournament(GAME, agents, tmp_path / "out", games=2)["forfeits"] == []
    assert len(games_of(tmp_path / "out")) == 2
    lines = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text().splitlines()]
    assert {(line["attempt"], line["misread"] is None) for line in lines} == {(0, False), (1, True)}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("", "needs model="),
        (",model=nowhere:reply", "cannot load model"),
        (",model=json:dumps,retries=-1", "retries must be"),
        (",model=json:dumps,concurrency=0", "concurrency must be"),
        (",model=json:dumps,log=no/such/folder", "cannot write"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(OptionError, match=cause):
        load_agent(f"chat{settings}", GAME)


def test_a_model_that_returns_no_text_is_refused():
    with pytest.raises(OptionError, match="must return text"):
        ChatAgent(lambda messages: {"content": "pass"})(Views.of(opening()))


def openings(count):
    batch = card_battler_v0.batch(num_envs=count, seed=0, history=True)
    batch.reset()
    return Views.of(batch)


def test_a_compact_chat_is_told_how_to_read_its_views_and_is_shown_the_moves_again():
    calls, model = recording(lambda messages: "Hmm.")
    views = openings(1)
    ChatAgent(model, compact=True)(views)
    system, question, _, again = (message["content"] for message in calls[1])
    assert "## Reading a view" in system
    assert question == views.describe(0, since_last_decision=True, compact=True)
    assert question.splitlines()[-1] in again


def test_as_many_requests_as_are_allowed_are_under_way_at_once():
    together, threads = threading.Barrier(3, timeout=60), set()

    def model(messages):
        threads.add(threading.current_thread())
        together.wait()
        return talkers.first_move(messages)

    views = openings(6)
    assert ChatAgent(model, concurrency=3)(views) == ChatAgent(talkers.first_move)(views)
    assert len(threads) == 3


def test_concurrency_changes_no_game_no_count_and_no_line_of_the_log(tmp_path):
    played = []
    for concurrency in (1, 4):
        log = tmp_path / f"{concurrency}.jsonl"
        agent = ChatAgent(talkers.needs_a_retry, memory=2, log=log, concurrency=concurrency)
        result = Match(GAME.with_options(max_steps=20), [agent, "random"], seed=0).play(4)
        lines = [json.loads(line) | {"episode": 0} for line in log.read_text().splitlines()]
        played.append((result.endings, agent.counts(), sorted(map(str, lines))))
    assert played[0] == played[1]


@pytest.mark.parametrize("concurrency", [1, 2])
def test_a_failed_request_is_raised_and_the_replies_before_it_are_logged(concurrency, tmp_path):
    def model(messages):
        if len(messages) > 2:
            raise ConnectionError("no answer")
        return "Hmm."

    agent = ChatAgent(model, log=tmp_path / "log.jsonl", concurrency=concurrency)
    with pytest.raises(ConnectionError, match="no answer"):
        agent(openings(8))
    assert 1 <= agent.replies <= concurrency
    assert len((tmp_path / "log.jsonl").read_text().splitlines()) == agent.replies


def test_a_named_chat_takes_as_many_games_at_once_as_it_has_requests():
    name = "chat,model=tests.agents.talkers:first_move,compact=true,concurrency=8"
    assert named_agent(name).chunk_size() == load_agent(name, GAME).chunk_size == 8
