"""Runs with different seeds are independent, and what an agent is given does not tell the deals."""

import json

import numpy as np
import pytest

from tests.arena.contestants import first_legal
from tests.arena.tournament.folders import games_of
from touchline.agents import Views
from touchline.agents.single_seat.gymnasium import SingleSeatEnv
from touchline.arena import Dataset, Match, analyze, record, run_tournament
from touchline.arena.ladder.measuring import place
from touchline.arena.ladder.results import Ladder, Rung
from touchline.envs import card_battler_v0
from touchline.envs.core.compiled import rng
from touchline.envs.core.errors import OptionError
from touchline.envs.core.seeding import MAX_SEED, Purpose, first_seed, luck, luck_of_each
from touchline.envs.fito_football.physics.batch import flick_scenes, make_scenes

GAME = card_battler_v0.GAME.with_options()


def deals(batch):
    return {json.dumps(batch.env(row).position()) for row in range(batch.num_envs)}


def started(size, seed):
    batch = card_battler_v0.batch(size, seed)
    batch.reset()
    return batch


def test_batches_with_neighbouring_seeds_share_no_deal():
    assert len(set.union(*(deals(started(50, seed)) for seed in range(6)))) == 300


def test_copies_with_neighbouring_seeds_share_no_deal():
    batch = started(1, 0)
    copies = [batch.determinize(20, seed) for seed in (0, 1)]
    copies += [Views.of(batch).batch(20, seed) for seed in (2, 3)]
    assert len(set.union(*map(deals, copies))) == 80


def test_flicks_with_neighbouring_seeds_share_no_noise():
    places = np.broadcast_to([[0.0, 0.0], [10.0, 0.0]], (20, 2, 2))
    scenes = make_scenes(places, 2.0, 1.0, noisy=True, bounce_noise=0.2)
    ends = [flick_scenes(scenes, 0, [100.0, 0.0], seed=seed).positions for seed in (0, 1)]
    assert len(np.unique(np.concatenate(ends), axis=0)) == 40


@pytest.mark.parametrize("kind", [list, tuple, lambda seeds: np.array(seeds, dtype=np.uint64)])
def test_a_batch_takes_and_tells_each_games_seed(kind):
    seeds, env = [7, MAX_SEED, 7, 0], card_battler_v0.env()
    batch = started(4, kind(seeds))
    assert batch.seeds.tolist() == seeds
    batch.reset(seed=5, where=np.array([False, False, False, True]))
    assert batch.seeds.tolist() == [*seeds[:3], first_seed(5) + 3]
    assert batch.clone([1, 0]).seeds.tolist() == [MAX_SEED, 7]
    for row, seed in enumerate(batch.seeds):
        env.reset(seed=seed)
        assert env.position() == batch.env(row).position()


@pytest.mark.parametrize(
    ("seeds", "cause"),
    [
        ([1, 2], "must have 3, one a game, not 2"),
        ([1, 2, -1], "each seed must be a whole number"),
        (np.array([1.0, 2, 3]), "each seed must be a whole number"),
        (np.zeros((3, 1), int), "seed must be a whole number"),
    ],
)
def test_a_bad_list_of_seeds_changes_nothing(seeds, cause):
    batch = started(3, 0)
    with pytest.raises(OptionError, match=cause):
        batch.reset(seed=seeds)
    assert deals(batch) == deals(started(3, 0))
    assert np.array_equal(batch.seeds, started(3, 0).seeds)


def test_recordings_with_neighbouring_seeds_share_no_deal(tmp_path):
    seeds, env = [], card_battler_v0.env()
    for seed in (0, 1):
        record(GAME, ["random"] * 2, tmp_path / f"{seed}.parquet", games=40, seed=seed)
        rows = Dataset(tmp_path / f"{seed}.parquet").read("seed", "step", "observation")
        seeds += sorted(set(rows["seed"].tolist()))
        assert seeds[-20] == Match(GAME, ["random"] * 2, seed).first_seed
        for row in np.flatnonzero(rows["step"] == 0):
            env.reset(seed=rows["seed"][row])
            assert np.array_equal(env.last()[0]["observation"], rows["observation"][row])
    assert len(set(seeds)) == 40


def test_the_spread_of_matches_over_seeds_is_what_their_intervals_say():
    found = [Match(GAME, ["heuristic"] * 2, seed).play(400).as_json() for seed in range(60)]
    seats = [one["seats"][0] for one in found]
    promised = np.mean([one["high"] - one["low"] for one in seats]) / 2 / 1.96
    assert np.std([one["score"] for one in seats], ddof=1) == pytest.approx(promised, rel=0.25)


def test_an_analysis_tells_the_seed_of_its_first_deal(tmp_path):
    found = analyze(GAME, ["random"] * 2, tmp_path, games=2, seed=1)
    assert found["first_seed"] == Match(GAME, ["random"] * 2, 1).first_seed


def test_no_two_pairings_on_a_ladder_share_a_deal():
    rungs, seeds = {"heuristic_v0": Rung(), "random_v0": Rung()}, []
    for seed in (0, 1):
        ladder = Ladder(game="card_battler_v0", processor="", rungs=rungs)
        for name in ("one", "other"):
            ladder = place(ladder, GAME, name, "random", games=2, seed=seed)
        seeds += [first_seed(pairing.seed) for pairing in ladder.pairings]
    assert np.diff(sorted(seeds)).min() > 10**9


def test_a_tournament_without_a_seed_draws_one_and_keeps_it(tmp_path):
    def run(name, **more):
        return run_tournament(GAME, ["random"] * 2, tmp_path / name, games=8, **more)

    first, second = run("first"), run("second")
    assert not set(games_of(tmp_path / "first").seed) & set(games_of(tmp_path / "second").seed)
    assert run("first", resume=True) == first == run("again", seed=first["seed"])
    with pytest.raises(OptionError, match="another tournament, with seed="):
        run("first", resume=True, seed=second["seed"])


def unmixed(word):
    """SplitMix64's output function, run backwards."""
    for shift, factor in ((31, rng._SECOND_MIX), (27, rng._FIRST_MIX), (30, 1)):
        word ^= word >> shift ^ word >> 2 * shift
        word = word * pow(int(factor), -1, 2**64) % 2**64
    return word


def traced_back(seed, seat):
    """The number from which a seat's stream was made, given the seed of its first decision."""
    stream = (unmixed(seed) - int(rng._STRIDE)) % 2**64
    return (unmixed((unmixed(stream) - Purpose.SEAT - seat) % 2**64) - int(rng._STRIDE)) % 2**64


def sleuth(game, notes):
    """Notes what its first seeds trace back to, and how NumPy's own generator was seeded."""
    numpy_seed = int(np.random.get_state()[1][0])

    def agent(views):
        pairs = zip(
            views.seeds[views.first].tolist(), views.seat[views.first].tolist(), strict=True
        )
        with open(notes, "a") as file:
            for pair in pairs:
                print(traced_back(*pair), numpy_seed, file=file)
        return first_legal(views)

    return agent


def test_running_an_agents_generator_backwards_does_not_lead_to_the_deals(tmp_path):
    agents = [f"tests.arena.test_seeds:sleuth,notes={tmp_path / 'notes'}", "random"]
    run_tournament(GAME, agents, tmp_path / "cup", games=8, seed=5)
    Match(GAME, agents, seed=5).play(8)
    lines = [line.split() for line in (tmp_path / "notes").read_text().splitlines()]
    traced = [int(line[0]) for line in lines[-16:]]
    assert set(traced) <= set(luck(5, range(8), 2).ravel().tolist())  # it got as far as one can
    assert min(abs(one - known) for one in traced for known in (5, first_seed(5))) > 2**32
    assert abs(int(lines[-16][1]) - first_seed(5) % 2**32) > 1000


def test_an_opponent_in_a_single_seat_env_cannot_trace_its_seed_either(tmp_path):
    env = SingleSeatEnv(GAME, opponent=sleuth(GAME, tmp_path / "notes"), seat=1)
    _, info = env.reset(seed=5)
    while not (tmp_path / "notes").exists():
        *_, info = env.step(info["action_mask"].argmax())
    traced = int((tmp_path / "notes").read_text().split()[0])
    assert traced == luck_of_each(np.array([5]), 2)[0, 0] > 2**32


def test_luck_does_not_depend_on_how_the_games_are_cut():
    whole = luck(3, range(700), 4)
    assert len(np.unique(whole)) == whole.size
    for games in (range(1), range(255, 257), range(256, 512), range(300, 700)):
        assert np.array_equal(luck(3, games, 4), whole[games.start : games.stop])
