import os

from touchline.envs.catalog import VERSIONS

os.environ["SDL_VIDEODRIVER"] = "dummy"

RULE_TESTS = (
    *(f"tests/{name}/" for name in VERSIONS),
    "tests/contract/test_soak.py",
    "tests/contract/test_leaks.py::test_a_determinized_copy_can_be_played_to_the_end",
    "tests/contract/test_episodes.py::test_observe_writes_its_whole_row_and_nothing_past_it",
    "tests/physics/test_closed_form.py",
)


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite the golden playthroughs")
    parser.addoption("--rules-only", action="store_true", help="run the rule tests and the soak")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--rules-only"):
        items[:] = [item for item in items if item.nodeid.startswith(RULE_TESTS)]
