"""Agents as users write them."""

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
