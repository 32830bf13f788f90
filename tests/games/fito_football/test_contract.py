from tests.games.fito_football.listing import TABLES, check_invariants
from tests.golden import GOLDEN
from touchline.envs import fito_football_v0
from touchline.testing import Contract

CONTRACT = Contract(
    fito_football_v0.GAME,
    TABLES,
    check_invariants,
    GOLDEN,
    hides_cards=False,
    rare_endings=["drill passed", "drill failed"],
)
TestContract = CONTRACT.tests()
