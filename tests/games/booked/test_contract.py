from tests.games.booked.listing import TABLES, check_invariants
from tests.golden import GOLDEN
from touchline.envs import booked_v0
from touchline.testing import Contract

CONTRACT = Contract(
    booked_v0.GAME,
    TABLES,
    check_invariants,
    GOLDEN,
    stalling_policies=["last"],
    can_stall=lambda game: not game.config.no_feuds,
)
TestContract = CONTRACT.tests()
