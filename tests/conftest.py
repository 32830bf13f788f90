import os

os.environ["SDL_VIDEODRIVER"] = "dummy"


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite the golden playthroughs")
