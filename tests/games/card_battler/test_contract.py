from tests.games.card_battler.listing import TABLES, check_invariants
from tests.golden import GOLDEN
from touchline.envs import card_battler_v0
from touchline.testing import Contract

CONTRACT = Contract(card_battler_v0.GAME, TABLES, check_invariants, GOLDEN)
TestContract = CONTRACT.tests()
