from tests.games.champion.listing import TABLES, check_invariants
from tests.golden import GOLDEN
from touchline.envs import champion_v0
from touchline.testing import Contract

CONTRACT = Contract(champion_v0.GAME, TABLES, check_invariants, GOLDEN)
TestContract = CONTRACT.tests()
