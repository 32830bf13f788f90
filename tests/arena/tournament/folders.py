"""Reading a tournament's folder as a user would."""

import pandas as pd

from touchline.arena.tournament.storage import folder as files


def games_of(folder):
    return pd.read_csv(folder / files.GAMES)
