"""Factories such as a user might offer with --agent."""

import sys
import threading

import numpy as np

released = threading.Event()


def passer(game):
    """Passes if it may, or else takes the last legal action."""
    passing = game.action_names.index("pass") if "pass" in game.action_names else 0

    def choose(views):
        mask = views.action_mask[0]
        return [passing if mask[passing] else int(np.flatnonzero(mask)[-1])]

    return choose


def broken(game):
    def choose(views):
        raise RuntimeError(f"my secret: {views.describe(0)}")

    return choose


def held_up(game):
    """Thinks until the test releases it."""
    choose = passer(game)
    return lambda views: released.wait() and choose(views)


def for_three(game):
    if game.seats != 3:
        raise ValueError("needs three seats")
    return passer(game)


def quitter(game):
    return lambda views: sys.exit("I resign")
