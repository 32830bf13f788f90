"""Short ways to set up a Card Battler position and to read one."""

from tests.play import legal, play, start
from touchline.envs import card_battler_v0
from touchline.envs.card_battler.cards import CARD_NAMES

CHANCE, SCREAMER, TACKLE, CATENACCIO = (
    "Goal Chance",
    "What a Screamer!",
    "Slide Tackle",
    "Catenaccio",
)
BOX, MAESTRO, OVERLAP, SAVE = "Box-to-Box", "Maestro", "Overlap", "Miraculous Save"
NUTMEG, TIKI, FOUL = "Nutmeg", "Tiki-Taka", "Tactical Foul"
COUNTER, PENALTY = "Counter-Attack", "Penalty!"


def table(*hands, home="2-1-2", away="2-1-2", seed=0, options=None, **position):
    """Side 0 has drawn and is to play. `home` and `away` are formations, or whole teams."""
    teams = [{"formation": team} if isinstance(team, str) else team for team in (home, away)]
    position = {"teams": teams, **({"hands": list(hands)} if hands else {}), **position}
    return start(card_battler_v0, position, seed, players=len(hands) or 2, **(options or {}))


def lay(env, *cards):
    return play(env, *(f"play {card}" for card in cards))


def attack(env, *cards):
    """Lay the cards and launch, unless the engine has done so as the only move left."""
    lay(env, *cards)
    return play(env, "launch") if "launch" in legal(env) else env


def defend(env, *cards):
    """Likewise for a defence."""
    lay(env, *cards)
    return play(env, "defend") if "defend" in legal(env) else env


def playable(env):
    """The cards that can be played as they are."""
    return {card for card in CARD_NAMES if f"play {card}" in legal(env)}


def moves(env, verb):
    """What follows `verb` in the legal moves that start with it."""
    return {move.removeprefix(f"{verb} ") for move in legal(env) if move.startswith(f"{verb} ")}


def now(env):
    """The phase, and the seat that is asked."""
    position = env.position()
    return position["phase"], position["to_act"]


def hand(env, seat):
    return sorted(env.position()["hands"][seat])


def sizes(env):
    return [len(cards) for cards in env.position()["hands"]]


def team(env, side):
    return env.position()["teams"][side]


def goals(env):
    return team(env, 0)["goals"], team(env, 1)["goals"]


def names(counts):
    return sorted(name for name, n in zip(CARD_NAMES, counts, strict=False) for _ in range(n))


def pass_turn(env):
    """Pass, and discard whatever comes first down to the limit."""
    play(env, "pass")
    while now(env)[0] == "discard":
        play(env, min(legal(env)))
    return env
