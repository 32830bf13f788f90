import numpy as np
import pytest

from tests.games import NAMES
from touchline.envs import booked_v0, card_battler_v0, champion_v0, fito_football_v0
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import ActionError
from touchline.envs.core.moves import Freehand
from touchline.envs.core.text.replies import MAX_REPLY


def after(entry, *moves, position=None, **options):
    env = entry.env(**options)
    env.reset(seed=0, options={"position": position} if position else None)
    for move in moves:
        env.step(env.parse_action(move))
    return env


def read(env, reply):
    return env.action_name(env.parse_action(reply))


@pytest.mark.parametrize("name", NAMES)
def test_every_name_is_read_bare_and_inside_a_reply(name):
    env = GameEnv(find_game(name).with_options())  # before a game, every action counts as legal
    for action, words in enumerate(env.game.action_names):
        forms = (words, str(action), f"{words} ({action})", f"**{words.upper()}.**")
        for reply in (*forms, f"I choose [{words.lower()}]", f"_{words}_ ({action}), I think"):
            assert env.parse_action(reply) == action, reply


# A is the move that is meant, and B another one.
ANSWERS = [
    "**{A}.**",
    "I choose [{A}]",
    "I'll go with `{A}` because {B} is too slow.",
    "I choose {A} over {B}.",
    "I choose {A}. {B} is weak.",
    "I choose {A} to keep my options open.",
    "Based on my hand, I will choose **{A}**.",
    "I\N{RIGHT SINGLE QUOTATION MARK}d go with “{A}”.",
    "The best move is {A}.",
    "My move is:\n\n**{A}**",
    "I choose:\n{A}",
    "{A}, not {B}",
    "{B} is not allowed, so {A}",
    "**{A}**\n\nThis keeps my options open.",
    "Perhaps {B}.\n\n{A}",
    "Options:\n- {B}\n- {A}\n\nI choose {A}.",
    "I choose {A}. If that fails, I choose {B}.",
    "Perhaps {B}.\nMove: {A}",
    "Perhaps {B}. Move: {A}",
    "Perhaps {B}.\r\nMOVE:{A}\r\n",
    "Good game!\n**Move:** {A}\nWould you have taken {B}?",
    "Perhaps {B}.\n**Move:**\n{A}",
    "Perhaps {B}.\nFinal move: {A}",
    "Perhaps {B}.\n### Final Answer\n\n{A}",
    "Perhaps {B}.\nHere is my decision:\nMove: {A}",
    "Thought: {B} fails.\nAction: {A}",
    "Move: {B}\nNo, that loses.\nMove: {A}",
    "Move: {A} (a safe choice)\nAlternative move: {B}",
    "Move: {A}\nI choose this because {B} is weak.",
    "Move: ~~{B}~~ {A}",
    "Move: {A}<|im_end|>",
    "<think>\nMove: {B}\nNo.\n</think>\n\n{A}",
    "<think>{B}</think>Move: {A}",
    "Move: {B}\n</think>\n{A}",
    "[THINK]I choose {B}.[/THINK]{A}",
    "<|channel|>analysis<|message|>Move: {B}<|end|><|channel|>final<|message|>{A}",
    "<answer>\n{A}\n</answer>\n<reasoning>Move: {B}</reasoning>",
    '{{"reason": "I choose {B}. Move: {B}", "move": "{A}"}}',
    '```json\n{{\n "action": "{A}",\n "rejected": [{{"action": "{B}"}}]\n}}\n```',
    "{{'move': '{A}', 'why': '{B} is weak'}}",
    "Perhaps {B}.\n\\boxed{{{A}}}",
    "Perhaps {B}. The final answer is $\\boxed{{\\text{{{A}}}}}$.",
]
NO_ANSWERS = [
    "Anything but {B}",
    "I will not {B}",
    "I won't choose {B}.",
    "Never {B}!",
    "I will not, however, play {B}.",
    "Don't, under any circumstances, choose {B}.",
    "Option 1:\nMove: {A}\nOption 2:\nMove: {B}\nThe first is better.",
    "{B} is a bad idea.",
    "{B}? No.",
    "{B}. That would be a mistake.",
    "Should I choose {B}?",
    "I could choose {B}.",
    "I would choose {B}, but it is too risky.",
    "If I choose {B}, I lose.",
    "If he attacks, I choose {B}.",
    "Last turn, I chose {B}.",
    "My opponent chose {B}.",
    "Opponent's move: {B}",
    "Moves to avoid:\n{B}",
    "Moves to avoid:\n- {A}\n- {B}",
    "Moves to avoid:\n{A}\n{B}",
    "1. {A}\n2. {B}",
    "{A} or {B}",
    "Move: {A}. Or {B}.",
    "Move: {A}\n{B}",
    "I choose {B}. That is not legal, so I resign.",
    "Move: {A} or {B}",
    "Move: {A} (or {B})",
    "Move: not {B}",
    "Move: {B}?",
    "Move: {B} is weak",
    "Move: {B}\nActually, that loses.",
    "Move: {B}\nI choose {A}.",
    "Move: {A}\nResult: good.\nMove: {B}\nResult: bad.",
    "I choose {A}. I choose {B}.",
    "I choose {B}. No, wait.",
    "I choose {B}. I choose to resign.",
    "I reject {B}.\n\nFinal answer: resign",
    "I choose {B}.\nMove:",
    "<think>Move: {B}</think>",
    "<think>I choose {B}.\nMove: {B}",
    "Move: {B}</think>",
    "<think>{B}</think>resign",
    '{{"why": "{B} is too timid", "move": "resign"}}',
    '{{"why": "I choose {B}", "move": null}}',
    '{{"reasoning": "Hmm. I choose {B}."}}',
    '{{"move": "{A}", "move": "{B}"}}',
    '{{"reasoning": "Hmm. I choose {B}. On the other',
    "\\boxed{{{A}}} or \\boxed{{{B}}}",
]


def check_forms(env, meant, other):
    wanted = env.parse_action(meant)
    for form in ANSWERS:
        assert np.array_equal(env.parse_action(form.format(A=meant, B=other)), wanted), form
    for form in NO_ANSWERS:
        with pytest.raises(ActionError):
            pytest.fail(f"{form!r} plays {read(env, form.format(A=meant, B=other))}")


@pytest.mark.parametrize("name", NAMES)
def test_only_the_answer_is_read_whatever_the_moves_are_called(name):
    env = GameEnv(find_game(name).with_options())
    # One name of each kind, and all that hold punctuation or begin a longer one.
    names = env.game.action_names
    odd = [n for n in names if "!" in n or any(m.startswith(f"{n} ") for m in names)]
    kinds = sorted({*{n.split()[0]: n for n in names}.values(), *odd})
    for meant, other in zip(kinds, [*kinds[1:], kinds[0]], strict=True):
        check_forms(env, meant, other)


@pytest.mark.parametrize(
    ("meant", "other"),
    [("aim=-0.25 power=0.5", "aim=0.75, power=1"), ("[0, -0.25, 0.5, 0, 0]", "[1, 1, 1, 0, 0]")],
)
def test_only_the_answer_is_read_with_continuous_actions(meant, other):
    check_forms(fito_football_v0.env(actions="continuous"), meant, other)


@pytest.mark.parametrize(
    "reply",
    [
        "Formation: 2–1–2",
        "formation 2-1-2! Yes, formation 2-1-2.",
        "I take [71]",
        "I choose action 71.",
        "**71**",
        "Move: 71",
        "Move: 71 (formation 2-1-2)",
        '{"move": 71}',
        '{"name": "play", "arguments": {"move": "formation 2-1-2"}}',
    ],
)
def test_a_move_is_read_by_its_name_or_its_number(reply):
    assert read(after(card_battler_v0), reply) == "formation 2-1-2"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("formation 2-1-2 or formation 1-2-2", "only mentions moves"),
        ("Move: formation 1-2-2 (71)", "not clearly one move"),
        ("I pick formation 0-0-5", "formation 0-0-5 is not legal now"),
        ("I reject formation 3-1-1.\nMove: play Goal Chance", "play Goal Chance is not legal now"),
        ("<think>formation 3-1-1", "only thinking"),
        ("formation 2-1-22", "no action is named"),
        ("formation 2-1-2-1", "no action is named"),
        ("Move: 2-1-2", "no action is named"),
        ("I have 71 ideas", "no action is named"),
        ("71. Think hard.", "no action is named"),
        (" ", "the reply is empty"),
        ("pass " * MAX_REPLY, "at most 100,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_any_other_reply_is_refused_with_the_cause(reply, cause):
    with pytest.raises(ActionError, match=cause):
        after(card_battler_v0).parse_action(reply)


@pytest.mark.parametrize("piece", ["{", "<think></think>", "\\boxed{", "Move:\n", "I pass, ", "1"])
def test_the_answer_is_found_at_the_end_of_the_longest_reply(piece):
    ending = "\nMove: formation 2-1-2"
    reply = piece * ((MAX_REPLY - len(ending)) // len(piece)) + ending
    assert read(after(card_battler_v0), reply) == "formation 2-1-2"


def test_a_bare_name_is_read_even_when_it_is_not_legal():
    assert read(after(card_battler_v0), "Formation 0-0-5") == "formation 0-0-5"


def test_a_name_inside_a_longer_one_does_not_count():
    env = after(booked_v0, position={"managers": [{"hand": ["Yellow"]}, {"pitch": ["Spain GK 8"]}]})
    assert read(env, "I discard Yellow.") == "discard Yellow"
    assert read(env, "I show a Yellow.") == "Yellow"
    throw = after(fito_football_v0, "bearing 0", position={"phase": "goal kick"})
    assert read(throw, "I use power 30. Spin left is not allowed.") == "power 30"
    with pytest.raises(ActionError, match="power 30 spin left is not legal now"):
        throw.parse_action("Use power 30, spin left")
    with pytest.raises(ActionError, match="not clearly one move"):
        throw.parse_action("Move: power 30 (left spin)")
    assert read(booked_v0.env(), "I draw from the deck.") == "draw from deck"


def test_numbers_keep_their_sign_and_all_their_digits():
    env = fito_football_v0.env()
    assert [read(env, f"So, {move}.") for move in ("y −5", "y 5", "y-50", "disk 11")] == [
        *("y -5", "y 5", "y -50", "disk 11")
    ]
    with pytest.raises(ActionError):
        env.parse_action("So, disk 1.5")


def test_the_article_a_is_not_pile_a():
    env = champion_v0.env()
    assert read(env, "I draw a card. Move: draw B") == "draw B"
    with pytest.raises(ActionError):
        env.parse_action("I draw a card")
    assert read(env, "I draw A now") == read(env, "ok, draw a.") == "draw A"


@pytest.mark.parametrize(
    "reply",
    [
        "aim=-0.25, power=.5",
        "I flick with **aim = −0.25** and `Power`=0.5.",
        'Move: {"aim": -2.5e-1, "power": 0.5}',
        "From (3, 4), I choose [0, -0.25, 0.5, 0, 0]",
        '{"reason": "spin=1 is wild", "aim": -0.25, "power": 0.5}',
        '{"move": {"aim": -0.25, "power": 0.5}}',
        '{"move": [0, -0.25, 0.5, 0, 0]}',
        "spin=1 is wild.\nMove:\n- aim: -0.25\n- power: 0.5",
    ],
)
def test_a_vector_is_read_from_pairs_or_a_list(reply):
    env = fito_football_v0.env(actions="continuous")
    assert np.array_equal(env.parse_action(reply), [0, -0.25, 0.5, 0, 0])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I use aim=0.1 powr=1", "did you mean 'power'"),
        ("I use aim=0.1 power=high", "must be a number"),
        ("I use power=0,5", "must be a number"),
        ("I use power=1/2", "must be a number"),
        ("I use power=50", "not in"),
        ("aim=0.1 aim=0.2", "as 0.1 and as 0.2"),
        ('{"aim": 0.1, "aim": 0.2}', "as 0.1 and as 0.2"),
        ("Move: aim=0.1, full power", "all of the move together"),
        ("Move:\naim=0.1 (left)\npower=0.5 (firm)", "all of the move together"),
        ("A good angle is aim=0.1.\n\npower=0.5", "all of the move together"),
        ("[0, 0, 1]", "no component"),
    ],
)
def test_a_doubtful_vector_is_refused(reply, cause):
    with pytest.raises(ActionError, match=cause):
        fito_football_v0.env(actions="continuous").parse_action(reply)


def test_with_discrete_actions_only_a_components_name_makes_a_vector():
    env = fito_football_v0.env()
    assert isinstance(env.parse_action("**aim=0.5**"), Freehand)
    assert read(env, "As 1+1=2, I take disk 9") == "disk 9"
    assert read(env, "Later I need power=0.5.\nMove: disk 9") == "disk 9"
