import io

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.arena import contestants
from tests.tables import main_tables
from tests.toy import high_card
from touchline.agents.running.scores import Tally, seat_scores
from touchline.arena import Replay
from touchline.arena.animation import write_gif
from touchline.arena.match import Match
from touchline.envs import card_battler_v0
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv


def tally_of(points):
    tally = Tally()
    tally.add(points.sum(axis=1), np.full(len(points), points.shape[1]))
    return tally


@pytest.mark.parametrize("luck_of_the_deal", [0.0, 0.45])
def test_intervals_cover_the_true_score_when_a_deals_games_go_together(luck_of_the_deal):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(2000):
        chances = 0.52 + luck_of_the_deal * rng.choice([-1, 1], (60, 1))
        low, high = tally_of((rng.random((60, 2)) < chances).astype(float)).interval()
        covered += low <= 0.52 <= high
    assert 0.935 <= covered / 2000 <= 0.975


def test_a_clean_sweep_keeps_a_doubt():
    low, high = tally_of(np.ones((10, 1))).interval()
    assert (low, high) == (pytest.approx(0.679, abs=0.001), 1)


def test_draws_and_shared_wins_are_split_between_sides():
    results = np.array([(0b0101,), (0,)], dtype=[("winners", "i1")])
    partners = card_battler_v0.GAME.with_options(players=4)
    rivals = high_card.GAME.with_options(players=4)
    assert seat_scores(partners, results).tolist() == [[1, 0, 1, 0], [0.5] * 4]
    assert seat_scores(rivals, results).tolist() == [[0.5, 0, 0.5, 0], [0.25] * 4]


def test_each_deal_is_replayed_with_the_seats_rotated():
    # The deal alone decides High Card, so each agent wins exactly one game of every three.
    report = Match(high_card.GAME.with_options(players=3), ["random"] * 3).play(600).as_json()
    assert [agent["score"] for agent in report["agents"]] == [1 / 3] * 3
    assert report["endings"] == {"hands empty": 600}


def test_each_agent_is_credited_with_the_games_of_its_own_seats():
    game = card_battler_v0.GAME.with_options(on_illegal="forfeit")
    loser = contestants.faulty(game, "mask")
    for agents, scores in (([loser, "random"], [0, 1]), (["random", loser], [1, 0])):
        assert [tally.score for tally in Match(game, agents).play(6).tallies] == scores


@main_tables
def test_the_game_that_is_watched_is_the_game_that_was_played(table):
    match = Match(table.game, ["random"] * table.game.seats, seed=5)
    result = match.play(1)
    *_, env = match.watch(GameEnv(match.game))
    assert env.position()["steps"] == result.decisions
    assert seat_scores(match.game, env.records)[0].tolist() == [t.score for t in result.tallies]


def test_a_gif_holds_the_frames_it_was_given():
    pictures = np.zeros((4, 30, 40, 3), dtype=np.uint8)
    pictures[1:, 5:9, 10:20], pictures[3, 7:25, 2:12] = (200, 30, 30), (0, 90, 255)
    file = io.BytesIO()
    write_gif(file, [(picture, 0.04 * (n + 1)) for n, picture in enumerate(pictures)])
    frames = ImageSequence.all_frames(Image.open(file))
    assert [frame.info["duration"] for frame in frames] == [40, 80, 120, 160]
    assert np.array_equal([np.array(frame.convert("RGB")) for frame in frames], pictures)


def test_the_watched_game_is_the_scored_one_even_for_an_agent_with_chance_of_its_own():
    match = Match(card_battler_v0.GAME.with_options(), [contestants.moody(None), "random"])
    result = match.play(1)
    ends = [[*match.watch(GameEnv(match.game))][-1].position() for _ in range(2)]
    assert ends[0] == ends[1]
    assert ends[0]["steps"] == result.decisions
    *_, env = match.watch(GameEnv(match.game))
    assert seat_scores(match.game, env.records)[0].tolist() == [t.score for t in result.tallies]


def test_a_name_stands_for_the_game_with_its_default_options():
    game, agents = find_game("card_battler").with_options(), ["random", "random"]
    assert Match("card_battler", agents).play(4).as_json() == Match(game, agents).play(4).as_json()
    assert Replay.of("card_battler", 0, []) == Replay.of(game, 0, [])


@pytest.mark.parametrize(
    ("players", "sides"),
    [(2, [["player_0"], ["player_1"]]), (4, [["player_0", "player_2"], ["player_1", "player_3"]])],
)
def test_the_score_by_seat_follows_the_seat_and_takes_a_deal_as_one_sample(players, sides):
    game = card_battler_v0.GAME.with_options(players=players, on_illegal="forfeit")

    def first_seat_forfeits(views):
        return np.where(views.seat, views.action_mask.argmax(1), views.action_mask.argmin(1))

    seats = Match(game, [first_seat_forfeits] * 2).play(20).as_json()["seats"]
    assert [(side["seats"], side["score"]) for side in seats] == [(sides[0], 0), (sides[1], 1)]
    assert (seats[1]["low"], seats[1]["high"]) == tally_of(np.ones((10, 2))).interval()
