"""Reading a tournament's folder as a user would."""

import pandas as pd

from touchline.arena.tournament.storage import folder as files


def games_of(folder):
    return pd.read_csv(folder / files.GAMES)


def has_the_games_of(sample, folder):
    """Whether an earlier release's deals and seats are the same, and the games that are frozen.

    The draws of a search or a network may change from one release to the next.
    """
    old, new = games_of(sample), games_of(folder)
    seats = [*old.filter(like="player_")]
    bare = r"^(random|heuristic|search|pretrained|expert)(?=$|[ ,])"
    old[seats] = old[seats].replace(bare, r"\1_v0", regex=True)
    free = old[seats].map(lambda name: name.startswith(("search", "pretrained", "expert")))
    frozen, fixed = ~free.any(axis=1), ["game", "table", "seed", *seats]
    return new[fixed].equals(old[fixed]) and new[old.columns][frozen].equals(old[frozen])
