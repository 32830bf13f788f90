"""The publisher's walk-through, and each of its answers about Squad Rush."""

from tests.games.booked.helpers import (
    KEEPER,
    SEVEN,
    STRIKER,
    TRANSFER,
    asked,
    cards,
    game,
    manager,
    pile,
    rewards,
    stack,
    turn,
)
from tests.play import legal, play, view

SOUTH, EAST, NORTH, WEST = range(4)
DRAW = "draw from deck"
TAKE_STRIKER = (TRANSFER, f"target {STRIKER}")


def _squad(nation):
    return [player.replace("Germany", nation) for player in SEVEN]


def _act(env, seat, *moves):
    """Moves of one seat, while the others let each window go by."""
    for move in moves:
        assert asked(env) == seat
        play(env, move)
        while asked(env) != turn(env)[0]:
            play(env, "pass")
    if "end turn" in legal(env) and "call GOOOAL!" not in legal(env):
        play(env, "end turn")


def _plays(players):
    return [f"play {player}" for player in players]


def test_the_published_round():
    """Where the walk-through skips a turn, or a discard down to seven, any legal one is made."""
    english, brazilians, argentines = map(_squad, ("England", "Brazil", "Argentina"))
    french = _squad("France")
    env = game(
        manager(*SEVEN[:5], "Play On", "Spain GK 6"),
        manager(*english[:4], "Germany MID 6", TRANSFER, "Spain GK 8"),
        manager(*brazilians[:5], "Yellow", TRANSFER),
        manager(*argentines[:6], TRANSFER),
        deck=[SEVEN[5], *french, STRIKER],
    )
    assert turn(env) == (SOUTH, 3)

    # South draws, then plays two Germans.
    _act(env, SOUTH, DRAW, "discard Spain GK 6", *_plays(SEVEN[:2]))

    # England draws, plays an Englishman and tackles South's keeper, who lands on top.
    _act(env, EAST, DRAW, "discard Spain GK 8", f"play {english[0]}")
    _act(env, EAST, "Tackle", f"target {KEEPER}")
    assert pile(env, "discards")[:2] == [KEEPER, "Germany MID 6"]
    _act(env, NORTH, *_plays(brazilians[:3]))
    _act(env, WEST, *_plays(argentines[:3]))

    # South snatches the keeper back, puts him down, and adds a third German.
    _act(env, SOUTH, "draw from discards", *_plays([KEEPER, SEVEN[2]]))
    assert cards(env, SOUTH, "pitch") == SEVEN[:3]
    _act(env, EAST, *_plays(english[1:4]))

    # Brazil books the keeper.
    _act(env, NORTH, "Yellow", f"target {KEEPER}", *_plays(brazilians[3:5]))
    assert cards(env, SOUTH, "booked") == [KEEPER]
    _act(env, WEST, *_plays(argentines[3:6]))

    _act(env, SOUTH, *_plays(SEVEN[3:6]))
    _act(env, EAST, DRAW, DRAW, f"play {french[0]}")
    _act(env, NORTH, DRAW, DRAW, f"play {french[3]}")
    _act(env, WEST, DRAW, DRAW, f"play {french[5]}")
    _act(env, SOUTH, DRAW, f"play {STRIKER}")

    # The call: England passes, Brazil goes for the seventh man, and South answers.
    assert asked(play(env, "call GOOOAL!")) == EAST
    assert asked(play(env, "pass")) == NORTH
    assert asked(play(env, *TAKE_STRIKER, "pass")) == SOUTH
    assert stack(play(env, "Play On")) == ["Play On", TRANSFER]
    play(env, "pass")
    assert (stack(env), cards(env, SOUTH, "pitch")) == ([], SEVEN)

    # Argentina passes, and the goal stands.
    assert asked(env) == WEST
    assert rewards(play(env, "pass"))[SOUTH] == 1


def test_faq_pitches_are_face_up_and_only_hands_are_hidden():
    env = game(manager(STRIKER, pitch=[KEEPER]), manager())
    seen = view(env, "player_1")
    assert (seen["pitch"][1].sum(), seen["hand"][1].sum(), seen["held"][1]) == (1, 0, 1)
    assert "Germany, 1 of 7: GK 8" in env.describe("player_1")
    assert "FWD 8" not in env.describe("player_1")


def test_faq_a_tackle_costs_the_card_and_an_action_and_the_victim_can_pick_the_card_up():
    env = play(game(manager("Germany MID 6"), manager(pitch=[KEEPER]), actions_left=1), "Tackle")
    assert (cards(env, 0, "hand"), turn(env)) == ([], (1, 3))
    play(env, "draw from discards", "draw from discards")
    assert cards(env, 1, "hand") == [KEEPER, "Germany MID 6"]


def test_faq_there_are_three_ways_to_be_sent_off_and_a_red_needs_no_yellow():
    for shown in (["Red"], ["Yellow", "Red"], ["Yellow", "Yellow"]):
        env = play(game(manager(*shown), manager(pitch=[KEEPER])), *shown)
        assert (cards(env, 1, "pitch"), pile(env, "discards")[0]) == ([], KEEPER)


def test_faq_when_instants_collide_the_newest_wins():
    env = game(manager("Play On", pitch=SEVEN), manager(TRANSFER))
    assert rewards(play(env, "call GOOOAL!", *TAKE_STRIKER, "Play On")) == [1, -1]


def test_faq_an_overturned_can_itself_be_overturned():
    env = game(manager("Yellow", "Overturned"), manager("Overturned", pitch=[KEEPER]))
    assert cards(play(env, "Yellow", "Overturned", "Overturned"), 1, "booked") == [KEEPER]


def test_faq_what_counts_as_an_action():
    env = game(manager(STRIKER, "Yellow", "Red", TRANSFER), manager(pitch=[KEEPER]))
    for move in legal(env):
        assert turn(play(env.clone(), move)) == (0, 3 if move == TRANSFER else 2)
    assert len(legal(env)) == 11


def test_faq_a_tackled_player_takes_its_yellow_to_the_pile_and_not_to_a_hand():
    env = play(game(manager("Germany MID 6"), manager(pitch=[KEEPER], booked=[KEEPER])), "Tackle")
    assert pile(env, "discards")[:2] == [KEEPER, "Yellow"]
    assert cards(env, 0, "hand") == cards(env, 1, "hand") == []


def test_faq_the_next_manager_can_draft_a_sent_off_star():
    env = game(manager("Red"), manager(), manager(pitch=["Brazil FWD 9"]), actions_left=1)
    assert cards(play(env, "Red", "draw from discards"), 1, "hand") == ["Brazil FWD 9"]
