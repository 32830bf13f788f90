import itertools

from tests.toy import high_card
from touchline.benchmarks import batch_calls


def test_a_cost_is_in_steps_for_one_game_or_copy(monkeypatch):
    monkeypatch.setattr(batch_calls.time, "process_time", itertools.count().__next__)
    costs = batch_calls.costs(high_card.GAME.with_options(), rounds=1)
    assert costs == {"state": 1, "observe": 1, "clone": 1, "determinize": 1 / batch_calls.COPIES}
