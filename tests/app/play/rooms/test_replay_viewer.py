"""What a replay says of each decision, and its review of a seat's game."""

import re

import pytest

from tests.play import play, start
from tests.toy.high_card import HighCard
from touchline.arena import Match
from touchline.arena.chances import Chances
from touchline.arena.replay import Replay
from touchline.envs import card_battler_v0, fito_football_v0
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import OptionError
from touchline.envs.core.moves import Freehand
from touchline.play.presenters import presenter_of
from touchline.play.rooms import review
from touchline.play.rooms.replay_viewer import ReplayViewer


def viewer_of(game, agents, seed):
    actions, match = [], Match(game, agents, seed)
    match.play_in_detail(1, lambda made: actions.extend(made.actions.tolist()))
    return ReplayViewer(Replay.of(game, match.first_seed, actions).to_json().encode())


def test_a_seats_view_does_not_name_the_others_secret_decisions():
    viewer = viewer_of(
        find_game("card_battler").with_options(tiebreak="shootout"), ["random"] * 2, 11
    )
    steps = range(viewer.description()["steps"] + 1)
    pairs = [[viewer.step(step, seat)["decision"] for seat in (None, 0)] for step in steps]
    assert all(whole == seen for whole, seen in pairs if whole.startswith("player_0"))
    others = {seen for whole, seen in pairs if whole.startswith("player_1")}
    assert "Nothing that player_0 saw" in others
    assert not [seen for seen in others if seen.startswith("player_1:")]


def test_a_persons_flick_is_named_by_what_it_did():
    game = find_game("fito_football").with_options(first_player=0)
    replay = Replay.of(game, 0, [0, 0, Freehand([0.9, 0, 0.2, 0, 0])])
    named = ReplayViewer(replay.to_json().encode()).step(3, 1)["decision"]
    assert named.startswith("player_0 flicks disk 11 at 60%")


def test_the_review_marks_the_random_seats_blunders_and_ends_on_the_result():
    viewer = viewer_of(find_game("card_battler").with_options(), ["random", "pretrained_v1"], 3)
    weak, strong = viewer.review(0), viewer.review(1)
    assert (weak["line"][-1][1], strong["line"][-1][1]) == (0, 1)
    assert 0.25 < strong["line"][0][1] < 0.75
    assert len(weak["mistakes"]) > len(strong["mistakes"])
    for mistake in weak["mistakes"]:
        first = mistake["played"]["text"].partition(", then ")[0]
        assert viewer.step(mistake["step"] + 1, None)["decision"] == f"player_0: {first}"
    with pytest.raises(OptionError, match="seat must be"):
        viewer.review(2)


LAST_CHANCE = {"half": 2, "clock": 358, "die": [-70, 7], "player_0": {"disks": {"8": [-66, 7]}}}
FLICK = r"Flick disk \d+ at \d+%, aim -?[\d.]+°.*"


@pytest.mark.parametrize(
    ("actions", "moves"),
    [
        ("discrete", ["disk 2", "bearing 180", "power 10"]),
        ("discrete", ["disk=-0.73 aim=1 power=-0.8 spin=0 wait=0"]),
        ("continuous", ["disk=-0.73 aim=1 power=-0.8 spin=0 wait=0"]),
    ],
)
def test_the_review_sets_a_whole_flick_against_a_whole_flick(actions, moves):
    env = start(fito_football_v0, LAST_CHANCE, actions=actions)
    states, played = [env.records], []
    for move in moves:
        action = getattr(parsed := env.parse_action(move), "vector", parsed)
        played.append(action if isinstance(action, int) else tuple(action.tolist()))
        states.append(play(env, move).records)
    found = review.review_of(presenter_of(env.game), Chances(env.game), states, played, 0)
    (mistake,) = found["mistakes"]
    assert (found["moves"], found["compared"], mistake["step"]) == (1, 1, 0)
    assert mistake["cost"] > 0.2
    for move, piece in ((mistake["played"], 1), (mistake["better"], 7)):
        assert re.fullmatch(FLICK, move["text"])
        assert (move["piece"], len(move["direction"])) == (piece, 2)


def test_a_game_without_a_network_has_no_review(toy_versions):
    viewer = viewer_of(HighCard.with_options(), ["random"] * 2, 0)
    assert not viewer.description()["reviewable"]
    with pytest.raises(OptionError, match="has no pretrained policy"):
        viewer.review(0)


def test_chances_owe_nothing_to_the_unseen_cards_and_tell_a_good_move_from_a_bad():
    env = start(card_battler_v0, {"hands": [["What a Screamer!"], ["Catenaccio", "Maestro"]]})
    env.step(env.parse_action("play What a Screamer!"))
    while "play Catenaccio" not in env.describe(env.agent_selection).rpartition("Legal")[2]:
        env.step(env.parse_action("launch"))
    moves = [[env.parse_action(name)] for name in ("play Catenaccio", "concede")]
    chances, twin = Chances(env.game), env.determinize("player_1", 5)
    scores = chances.scores(env.records, moves, 1000, seed=0)
    assert (scores == chances.scores(twin.records, moves, 1000, seed=0)).all()
    assert scores[0].mean() > scores[1].mean() + 0.05


def test_a_playout_is_cut_off_as_soon_however_long_the_game_has_lasted(monkeypatch):
    monkeypatch.setattr("touchline.arena.chances.HORIZON", 2)
    env = card_battler_v0.env()
    env.reset(seed=0)
    env.reset(options={"position": env.position() | {"steps": 500}})
    assert (Chances(env.game).scores(env.records, [[]], 20, seed=0) == 0.5).all()
