"""The contract suite: the tests that every game must pass. It needs pytest."""

import pytest

from touchline.testing.tables import TOPICS, Contract

__all__ = ["Contract"]

pytest.register_assert_rewrite(*(f"{__name__}.{topic}" for topic in TOPICS))
