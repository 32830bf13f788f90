"""What an agent keeps from one decision of an episode to the next."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from touchline.agents.ends import Ends
from touchline.agents.views import Views

Kept = TypeVar("Kept")
_LEAST_EPISODES, _EPISODES_A_ROW = 4096, 16


class Memories(Generic[Kept]):
    """Keeps something for each seat in each game, for an agent that plays many games at once.

    The episodes unseen for longest make room, so nothing has to tell it that a game is over. It
    keeps 4,096 episodes, or 16 for each row of the largest call if that is more.

    Args:
        blank: Makes the memory that an episode begins with, such as `list` or `dict`.
    """

    def __init__(self, blank: Callable[[], Kept]) -> None:
        self._blank, self._room = blank, _LEAST_EPISODES
        self._kept = OrderedDict[int, Kept]()

    def of(self, views: Views) -> list[Kept]:
        """Each row's memory, to be changed in place. It is blank at an episode's first decision."""
        self._room = max(self._room, _EPISODES_A_ROW * len(views))
        episodes = views.episode.tolist()
        for episode, first in zip(episodes, views.first, strict=True):
            if first or episode not in self._kept:
                self._kept[episode] = self._blank()
            self._kept.move_to_end(episode)
        while len(self._kept) > self._room:
            self._kept.popitem(last=False)
        return [self._kept[episode] for episode in episodes]

    def pop(self, ends: Ends) -> list[Kept]:
        """Each ended episode's memory, which is then forgotten. It is blank if none was kept."""
        kept = self._kept
        return [kept.pop(one) if one in kept else self._blank() for one in ends.episode.tolist()]
