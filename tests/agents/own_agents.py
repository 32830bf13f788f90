"""Agents as users write them."""

import os
import re


def by_mask(game, end=0):
    return lambda views: [mask.nonzero()[0][end] for mask in views.action_mask]


def by_words(game):
    def first_move(text):
        return re.search(r"Legal moves: (.*?) \(\d+\)", text)[1]

    return lambda views: [first_move(views.describe(row)) for row in range(len(views))]


def ignoring_the_mask(game):
    return lambda views: views.action_mask.argmin(axis=1)


def forgetting_to_return(game):
    pass


def failing(game):
    raise KeyError("weights")


def remembering(game, crash_with=None):
    """Fails unless its memory of each episode agrees with the history that it is shown."""

    def act(views):
        actions = [mask.nonzero()[0][-1] for mask in views.action_mask]
        if crash_with is not None and (views.action_mask[:, crash_with] & ~views.first).any():
            os._exit(1)
        for row, episode in enumerate(views.episode.tolist()):
            own = [line for line in views.history(row) if line.startswith("You choose: ")]
            if views.first[row]:
                assert episode not in act.moves
                assert crash_with is not None or own == []
                act.moves[episode] = own
            assert act.moves[episode] == own
            act.moves[episode].append(f"You choose: {game.action_names[actions[row]]}")
        return actions

    act.moves = {}
    return act
