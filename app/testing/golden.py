"""One whole game for each main table, in words, so that a change of rules shows as a diff."""

import random

import pytest

from touchline.testing.play import legal
from touchline.testing.tables import Table, main_tables, tagged

DESCRIBE_EVERY = 240


def playthrough(table: Table) -> str:
    env, chooser = table.started(seed=1), random.Random(1)
    lines, decisions = [f"# {env} {table.options}, seed 1"], 0
    while not env.over:
        if decisions % DESCRIBE_EVERY == 0:
            lines += ["", env.describe(env.agent_selection), ""]
        if env.game.vector:
            move = " ".join(f"{name}={chooser.uniform(-1, 1):.2f}" for name in env.game.vector)
            lines.append(f"{env.agent_selection}: {move}")
        else:
            moves = sorted(legal(env))
            move = moves[int(chooser.random() * len(moves))]
            lines.append(f"{env.agent_selection}: {move} (of {len(moves)})")
        env.step(env.parse_action(move))
        decisions += 1
    return "\n".join([*lines, "", env.describe(), f"Rewards: {env.rewards}", ""])


@tagged("bounds", "quick")
@main_tables
def test_golden_playthrough(table: Table) -> None:
    game = table.game
    form = "_continuous" if game.vector else ""
    path = table.contract.golden / f"{game.versioned_name()}_{game.seats}_seats{form}.txt"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(playthrough(table), encoding="utf-8")
        pytest.fail(f"wrote {path}; read it, and keep it with the tests")
    assert playthrough(table).splitlines() == path.read_text(encoding="utf-8").splitlines()
