"""The loop, on games that are small enough to know the right answer."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from tests.agents.policy.test_policy import GAME
from tests.agents.training.test_parts import learner_of
from touchline.agents.training.ppo.advantages import estimate_advantages
from touchline.agents.training.ppo.algorithm import AveragedPPO
from touchline.agents.training.ppo.distributions import Categorical, Gaussian
from touchline.agents.training.ppo.loop import PPO
from touchline.agents.training.ppo.networks.own import OwnNetwork
from touchline.agents.training.ppo.rollout import Rollout
from touchline.agents.training.ppo.settings import PPOSettings
from touchline.agents.training.transitions import Outcomes
from touchline.agents.training.workers.protocol import ALONE
from touchline.envs.core.errors import DivergenceError

NETWORKS = "tests.agents.training.networks"


def advantages(decisions, **settings):
    """One game's decisions, each a seat, its value, its reward and perhaps an ending."""
    seats, values, rewards = (np.array([one[n] for one in decisions]) for n in range(3))
    endings = np.array(["".join(one[3:]) for one in decisions])
    outcomes = Outcomes(seats, rewards, endings == "end", endings == "cut")
    found, known = estimate_advantages(
        outcomes, np.float32(values), 0 * seats, 0, PPOSettings(**settings)
    )
    return [float(a) if k else None for a, k in zip(found, known, strict=True)]


def test_a_seats_advantage_runs_to_its_own_next_decision():
    game = [(0, 0.5, 2), (1, 0.25, 1, "end"), (2, 0, 2, "end"), (0, 1, -4, "end")]
    last = -4 - 1
    first = 2 + 0.5 * 1 - 0.5 + 0.5 * 0.5 * last
    assert advantages(game, gamma=0.5, gae_lambda=0.5) == [first, 1 - 0.25, 2, last]


def test_nothing_is_carried_into_an_earlier_game_and_an_open_end_is_not_yet_known():
    games = [(0, 0, 1, "end"), (0, 0.5, 0), (1, 3, -9), (0, 2, 9)]
    assert advantages(games, gamma=1) == [1, 1.5, None, None]


@pytest.mark.parametrize("value", [-1, 0, 0.5])
def test_a_truncation_is_worse_for_every_seat_than_what_it_expected(value):
    game = [(0, value, 0, "cut"), (1, -value, 0, "cut")]
    assert advantages(game, truncation_penalty=0.25) == [-0.25, -0.25]


@pytest.mark.parametrize("drift", [0, 0.5])
def test_advantages_are_0_on_average_though_bad_news_takes_long_and_the_critic_moves(drift):
    """A seat is paid 1 and acts again at once, or is paid -1 and waits seven steps."""
    rng, steps, seats = np.random.default_rng(0), 16, 4000
    gaps = rng.choice([1, 7], (60, seats))
    times = gaps.cumsum(axis=0) - gaps - 3 * steps
    is_carried = (times < 0) & (times + gaps >= 0)
    turn, slot = np.nonzero(is_carried | ((times >= 0) & (times < steps)))
    order = np.argsort(times[turn, slot], kind="stable")
    time, gap, slot = times[turn, slot][order], gaps[turn, slot][order], slot[order]
    outcomes = Outcomes(slot, np.where(gap == 1, 1, -1), *np.zeros((2, len(slot)), bool))
    values, waits = np.float32(drift * (time >= 0)), -1 - time + steps * (time >= 0)
    recipe = PPOSettings(gamma=1, gae_lambda=0.9)
    sums = []
    for carried in 0, seats:
        found, known = estimate_advantages(outcomes, values, waits, carried, recipe)
        sums.append((found[known] - drift * (time < 0)[known]).mean())
    assert sums[0] > 0.3
    assert sums[1] == pytest.approx(0, abs=0.06)


class TwoSteps:
    """Stands in for `SelfPlay`, with games of two decisions. A subclass has the rules."""

    size, threads, everyone = 256, None, np.arange(256)
    game = SimpleNamespace(
        agents=None,
        seats=2,
        vector={},
        actions=SimpleNamespace(total=3),
        layout=SimpleNamespace(size=lambda seats: 4),
        observation_scale=np.ones(4, np.float32),
    )

    def __init__(self):
        self.second, self.rng = False, np.random.default_rng(0)
        self.secret = self.rng.integers(3, size=self.size)

    def look(self, part):
        return np.eye(4, dtype=np.float32)[self.shown()], np.ones((self.size, 3), np.int8)

    def advance(self, actions, part):
        paid, ended, acting = self.pay(actions), self.second, self.seats[0]
        self.second = not ended
        seats = self.players if ended else [seat for seat in self.seats[:1] if seat == acting]
        slots = (2 * self.everyone[:, None] + np.int64(seats)).ravel()
        rewards = (paid[:, None] * np.take([1, -1], np.int64(seats))).ravel()
        return Outcomes(slots, rewards, np.full(len(slots), ended), np.zeros(len(slots), bool))


class RockPaperScissors(TwoSteps):
    """Scissors against paper counts double, so the equilibrium has rock half of the time."""

    players = 0, 1
    PAYS = np.array([[0, -1, 1], [1, 0, -2], [-1, 2, 0]])

    @property
    def seats(self):
        return np.full(self.size, int(self.second))

    def shown(self):
        return self.seats

    def pay(self, actions):
        before, self.secret = self.secret, actions
        return self.PAYS[before, actions] * self.second


class Recall(TwoSteps):
    """Seat 0 is shown a card, and must name it at its next decision."""

    players, seats = (0,), np.zeros(TwoSteps.size, np.int64)

    def shown(self):
        return np.full(self.size, 3) if self.second else self.secret

    def pay(self, actions):
        paid = (actions == self.secret) * self.second
        self.secret = self.rng.integers(3, size=self.size) if self.second else self.secret
        return paid


def ppo_of(games, network, **settings):
    torch.manual_seed(0)
    recipe = PPOSettings(**{"n_steps": 4, "batch_size": 512, "warm_start": 0} | settings)
    return PPO(games, OwnNetwork(games.game, f"{NETWORKS}:{network}"), recipe, torch.device("cpu"))


def learned(games, network, rounds, **settings):
    recipe = (ppo := ppo_of(games, network, **settings)).recipe
    for number in range(rounds):
        ppo.play_round(recipe.stage_at(number / rounds), lambda: True)
    ppo.rollout = Rollout(games, ppo.network, 20, ppo.device)
    ppo.rollout.collect(False, lambda: True)
    return ppo.rollout


@pytest.mark.parametrize(("ent_coef", "settles"), [(0, False), (0.3, True)])
def test_the_entropy_bonus_brings_self_play_near_a_mixed_equilibrium(ent_coef, settles):
    rollout = learned(RockPaperScissors(), "Flat", 100, ent_coef=ent_coef, learning_rate=0.003)
    moves = [rollout.samples.view(-1, 256)[seat:20:2].flatten() for seat in range(2)]
    gains = [
        max(RockPaperScissors.PAYS @ np.bincount(own, minlength=3)) / len(own) for own in moves
    ]
    assert (max(gains) < 0.2) == settles


@pytest.mark.parametrize(("network", "share"), [("Flat", 1 / 3), ("Recurrent", 1)])
def test_only_a_recurrent_network_learns_to_recall_and_it_forgets_between_games(network, share):
    rollout = learned(Recall(), network, 40, learning_rate=0.02)
    assert rollout.outcomes.reward.reshape(-1, 256)[1:20:2].mean() == pytest.approx(share, abs=0.05)
    if memories := rollout.memories:
        assert torch.equal(*(memories.before[time, ::2].unique(dim=0) for time in (1, 3)))
        assert not memories.before[:, 1::2].any()


def test_a_round_that_throws_the_policy_away_is_a_divergence(monkeypatch):
    monkeypatch.setattr("touchline.agents.training.ppo.loop.MOST_KL", 1e-3)
    learned(Recall(), "Flat", 3, learning_rate=1e-5)
    with pytest.raises(DivergenceError, match="KL divergence"):
        learned(Recall(), "Flat", 3, learning_rate=0.1, n_epochs=8)


def first_round(ppo):
    return ppo.play_round(ppo.recipe.stage_at(0), lambda: True)


@pytest.mark.parametrize("network", ["Flat", "Recurrent"])
def test_a_round_of_one_update_measures_how_far_that_moved_the_policy(network, monkeypatch):
    rounds = [ppo_of(Recall(), network, batch_size=1024, learning_rate=r) for r in (1e-30, 0.1)]
    monkeypatch.setattr("touchline.agents.training.ppo.loop.MOST_KL", 1e-3)
    assert first_round(rounds[0])["approx_kl"] == pytest.approx(0, abs=1e-7)
    with pytest.raises(DivergenceError, match="KL divergence"):
        first_round(rounds[1])


@pytest.mark.parametrize("network", ["Dropped", "Stacked"])
def test_dropout_acts_in_the_warm_start_and_leaves_the_ratio_alone(network):
    with pytest.warns(UserWarning, match="only in the warm start"):
        ppo = ppo_of(games := Recall(), network, learning_rate=1e-30, warm_rate=1e-30)
    assert first_round(ppo)["approx_kl"] == pytest.approx(0, abs=1e-7)
    games.advice, stage = lambda part: games.secret, PPOSettings(warm_rate=1e-30).stage_at(0)
    ppo.rollout.collect(True, lambda: True)
    one, other = (ppo.update(stage) for _ in range(2))
    assert abs(one["imitation_loss"] - other["imitation_loss"]) > 1e-5


def test_batch_normalization_plays_as_it_is_published_and_its_statistics_move_between_rounds():
    ppo = ppo_of(Recall(), "Normed", learning_rate=1e-30)
    assert first_round(ppo)["approx_kl"] == pytest.approx(0, abs=1e-7)
    assert ppo.network.module.own.norm.running_mean.any()
    (rollout := ppo.rollout).collect(False, lambda: True)
    alone = rollout.decisions.take(rollout.numbers.part(0, 1))
    value = ppo.network.published(1).module(*alone)[1]
    assert value.item() == pytest.approx(rollout.values[0].item(), 1e-4)


def test_each_epoch_has_every_decision_once_and_a_minibatch_is_one_pass():
    ppo, passes = ppo_of(Recall(), "Flat", batch_size=300, n_epochs=2), []
    ppo.rollout.collect(False, lambda: True)
    take = ppo.rollout.decisions.take
    ppo.rollout.decisions.take = lambda numbers: passes.append(numbers.host) or take(numbers)
    ppo.update(ppo.recipe.stage_at(0))
    assert [len(one) for one in passes] == [256] * 8
    assert np.bincount(np.concatenate(passes)).tolist() == [2] * 1024


@pytest.mark.parametrize(
    ("network", "settings"),
    [(None, {"kept_share": 1}), (None, {"kept_share": 1, "central_critic": True})]
    + [(f"{NETWORKS}:{name}", {"kept_share": 1}) for name in ("Recurrent", "Featured")],
    ids=["compiled", "dense", "recurrent", "own"],
)
def test_a_seats_last_decision_of_a_round_is_learned_from_in_a_later_one(network, settings):
    game, sizes = GAME.with_options(players=4, max_steps=25), {"n_steps": 2, "batch_size": 8}
    still = {"learning_rate": 1e-30, "warm_start": 0}
    ppo = learner_of(game, network=network, **sizes, **still, **settings).algorithm.ppo
    loss, learned, waited = ppo.loss, [], []
    ppo.loss = lambda *given: learned.append(int(given[1].known.sum())) or loss(*given)
    for _ in range(30):
        figures = first_round(ppo)
        assert figures["approx_kl"] == pytest.approx(0, abs=1e-6)  # it has kept its own inputs
        waited.append(ppo.rollout.carried)
    ppo.rollout.collect(False, lambda: True)
    assert max(waited) > 2 * 8  # some for more than one round
    assert sum(learned) + ppo.rollout.carried == 30 * 2 * 8


def test_ppo_keeps_the_largest_advantages_and_the_warm_start_all():
    ppo = ppo_of(Recall(), "Flat", kept_share=0.25)
    advantages = np.random.default_rng(0).normal(size=1024)
    stages = ppo.recipe.stage_at(0), PPOSettings(kept_share=0.25).stage_at(0)
    known = np.ones(1024, bool)
    kept, every = ([one.host for one in ppo.minibatches(advantages, known, s)] for s in stages)
    assert [len(one) for one in kept] == [128, 128]
    assert set(np.concatenate(kept)) == set(np.argsort(np.abs(advantages), axis=None)[-256:])
    assert len(np.concatenate(every)) == 1024


@pytest.mark.parametrize(("anchoring", "settles"), [(0, False), (6, True)])
def test_anchoring_damps_the_cycle_of_self_play_with_no_bonus(anchoring, settles):
    torch.manual_seed(0)
    games, rounds = RockPaperScissors(), 200
    sizes = {"n_steps": 4, "batch_size": 512, "warm_start": 0, "learning_rate": 0.003}
    recipe = PPOSettings(ent_coef=0, averaging=0.3, anchoring=anchoring, **sizes)
    network = partial(OwnNetwork, games.game, f"{NETWORKS}:Flat")
    learner = AveragedPPO(games, network, recipe, torch.device("cpu"), ALONE)
    learner.begin(None, seed=0)
    plan = SimpleNamespace(init=None)
    for number in range(rounds):
        progress = SimpleNamespace(plan=plan, done=number / rounds, steps=1024 * number)
        learner.learn(progress, lambda: True)
    chances = learner.policy().module(torch.eye(4)[:2], torch.ones(2, 3))[0].softmax(dim=1)
    assert ((RockPaperScissors.PAYS @ chances.detach().numpy().T).max() < 0.5) == settles


def test_the_distributions_agree_with_torchs():
    torch.manual_seed(0)
    logits, legal = torch.randn(5, 4), np.arange(20).reshape(5, 4)
    gaussian, categorical = Gaussian(logits), Categorical(logits)
    vectors, picks = gaussian.sample(), categorical.sample()
    normal = torch.distributions.Normal(gaussian._mean, gaussian._log_spread.exp())
    expected = normal.log_prob(vectors).sum(dim=1)[None], normal.entropy().sum(dim=1)
    torch.testing.assert_close(gaussian.measure(vectors[None]), expected)
    theirs = torch.distributions.Categorical(logits=logits)
    expected = theirs.log_prob(picks[:, 0])[None], theirs.entropy()
    torch.testing.assert_close(categorical.measure(picks[None]), expected)
    assert np.array_equal(
        categorical.samples(categorical.actions(picks.numpy(), legal), legal), picks
    )
