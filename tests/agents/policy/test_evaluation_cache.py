"""The cache of a network's answers tells questions apart."""

import numpy as np

from touchline.agents.policy.move_scorer import evaluation_cache
from touchline.agents.policy.move_scorer.evaluation_cache import EvaluationCache
from touchline.envs.core.compiled.cache import entry


@entry
def key_of(cache, legal, for_value):
    return evaluation_cache.key_of(cache, legal, for_value)


def test_each_byte_each_legal_move_and_the_kind_of_answer_change_the_key():
    cache, legal = EvaluationCache.of(observation_bytes=43, legal_words=2), np.zeros(2, np.int64)
    observation, keys = cache.question.view(np.uint8)[:43], []
    for flags in [np.zeros(60), *np.eye(60), *(np.eye(60) + np.eye(60, k=16))[:44]]:
        observation[:], legal.view(np.uint8)[:] = flags[:43], flags[43:59]
        keys.append(key_of(cache, legal, bool(flags[59])))
        assert key_of(cache, legal, bool(flags[59])) == keys[-1]
        assert np.array_equal(observation, flags[:43])
    assert len(set(keys)) == len(keys)
