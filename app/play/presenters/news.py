"""The public events that a move added to a record's ring of news."""

from typing import Any

from numpy.typing import NDArray

from touchline.envs.core.compiled.record import NEWS_KEPT, Event, read_news


def news_between(before: NDArray[Any], after: NDArray[Any]) -> list[Event]:
    """Of a move that made more events than the ring keeps, only the latest are told."""
    old, new = before[0], after[0]
    if old["next_news"] == new["next_news"] and (old["news"] == new["news"]).all():
        return []
    earlier, events = read_news(old), read_news(new)
    added = (int(new["next_news"]) - int(old["next_news"])) % NEWS_KEPT or NEWS_KEPT
    kept = events[:-added]
    return events[-added:] if kept == earlier[len(earlier) - len(kept) :] else events
