"""Print requirements from pyproject.toml, one a line, for the Makefile.

`dev` gives the base and that extra without the project itself; `floors` gives the base, each at
the lowest version that it admits.
"""

import re
import sys
import tomllib
from pathlib import Path

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]


def of_extra(name: str) -> list[str]:
    found = []
    for requirement in PROJECT["optional-dependencies"][name.strip()]:
        if own := re.fullmatch(rf"{PROJECT['name']}\[(.+)\]", requirement):
            found += [inner for extra in own[1].split(",") for inner in of_extra(extra)]
        else:
            found.append(requirement)
    return found


def at_floor(requirement: str) -> str:
    if ">=" not in requirement:
        sys.exit(f"{requirement} declares no lowest version")
    return requirement.partition(",")[0].replace(">=", "==")


if __name__ == "__main__":
    base, wanted = PROJECT["dependencies"], sys.argv[1]
    print(*(map(at_floor, base) if wanted == "floors" else base + of_extra(wanted)), sep="\n")
