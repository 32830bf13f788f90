"""Last Card: match the top card or draw, and be the first with an empty hand."""

from last_card.game import LastCard
from touchline.authoring import EntryPoints

GAME = LastCard
env, batch = EntryPoints(GAME).env, EntryPoints(GAME).batch
