from tests.golden import GOLDEN
from tests.toy import high_card, high_card_v1
from tests.toy.listing import TABLES, check_invariants
from touchline.testing import Contract

CONTRACT = Contract(high_card.GAME, TABLES, check_invariants, GOLDEN)
TestVersion0 = CONTRACT.tests()
TestVersion1 = Contract(high_card_v1.GAME, TABLES, check_invariants, GOLDEN).tests()
