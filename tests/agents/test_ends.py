"""Python agents that ask to be told of each game's end."""

import numpy as np

from touchline.agents import Abilities, Memories, load_agent
from touchline.arena import Match


class Diarist(Abilities):
    def __init__(self):
        self.memories, self.diary = Memories(list), []

    def __call__(self, views):
        for memory, seat in zip(self.memories.of(views), views.seat, strict=True):
            memory.append(seat)
        return load_agent("random", views.game)(views)

    def game_over(self, ends):
        self.diary += zip(self.memories.pop(ends), ends.seat, ends.score, ends.ending, strict=True)


def test_an_agent_hears_of_each_end_once_with_its_episode_and_its_score():
    result = Match("card_battler", [agent := Diarist(), "random"], seed=1).play(300)
    assert len(agent.diary) == 300
    assert all(set(memory) == {seat} for memory, seat, _, _ in agent.diary)
    assert 0 < np.mean([score for _, _, score, _ in agent.diary]) == result.tallies[0].score
    assert sorted(ending for *_, ending in agent.diary) == sorted(result.endings.elements())
    assert not agent.memories._kept
