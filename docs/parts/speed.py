"""The speed figures, from `bench.json`."""

import json
from collections import defaultdict

from docs.parts.tables import DOCS, by_game, markdown
from touchline.benchmarks.agents import EXPERT, NETWORK
from touchline.benchmarks.tables import Report, key_of, notes_of, short, tables_of, with_spread

HEADLINE_WORK = ("AEC loop", "batch of 1,024", "playouts", NETWORK, EXPERT)
IN_README = {"batch of 1,024": "Random moves in a batch", NETWORK: "A network playing itself"}
GAME_OF = {"physics": "fito_football"}


def _report() -> Report:
    return json.loads((DOCS / "bench.json").read_text(encoding="utf-8"))


def readme_parts() -> dict[str, str]:
    rates = defaultdict(dict)
    for row in _report()["measurements"]:
        if label := IN_README.get(str(key_of(row))):
            rates[label][row["subject"]] = short(row["per_second"]["decisions"]["median"])
    return {"headline": by_game("Decisions a second", rates)}


def speed_parts() -> dict[str, str]:
    report = _report()
    rates, scaling, ratios = defaultdict(dict), defaultdict(dict), defaultdict(dict)
    for row in report["measurements"]:
        if (work := str(key_of(row))) in HEADLINE_WORK:
            rates[work][row["subject"]] = with_spread(row["per_second"]["decisions"])
        if simulations := row["per_second"].get("simulations"):
            rates[f"{work}, in simulations"][row["subject"]] = with_spread(simulations)
    for row in report["ratios"]:
        ours, other = key_of(row), key_of(row["against"])
        if ours.subject == other.subject:
            scaling[f"{ours}, against {other}"][ours.subject] = f"{row['ratio']['median']:.2f}×"
        else:
            game = GAME_OF.get(ours.subject, ours.subject)
            ratios[f"{ours}, against {other.subject} {other}"][game] = with_spread(
                row["ratio"], "×"
            )
    (sizes,) = (table for table in tables_of(report) if table.heading == "Sizes")
    return {
        "machine": "\n".join(notes_of(report)),
        "throughput": by_game("Decisions a second", rates),
        "ratios": by_game("Ratio", ratios),
        "scaling": by_game("Median ratio", scaling),
        "sizes": markdown(sizes.columns, sizes.rows),
    }
