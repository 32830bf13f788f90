"""The speed figures, from `bench.json`."""

import json
from collections import defaultdict

from docs.parts.tables import DOCS, by_game, markdown
from touchline.benchmarks.agents import EXPERT, NETWORK, TRAINING
from touchline.benchmarks.tables import key_of, notes_of, tables_of, with_spread

HEADLINE_WORK = ("AEC loop", "batch of 1,024", "playouts", NETWORK, EXPERT, TRAINING)


def speed_parts() -> dict[str, str]:
    report = json.loads((DOCS / "bench.json").read_text(encoding="utf-8"))
    rates: defaultdict[str, dict[str, str]] = defaultdict(dict)
    scaling: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for row in report["measurements"]:
        if (work := str(key_of(row))) in HEADLINE_WORK:
            rates[work][row["subject"]] = with_spread(row["per_second"]["decisions"])
        if simulations := row["per_second"].get("simulations"):
            rates[f"{work}, in simulations"][row["subject"]] = with_spread(simulations)
    own = [row for row in report["ratios"] if row["subject"] == row["against"]["subject"]]
    for row in own:
        comparison = f"{key_of(row)}, against {key_of(row['against'])}"
        scaling[comparison][row["subject"]] = f"{row['ratio']['median']:.2f}×"
    report["ratios"] = [row for row in report["ratios"] if row not in own]
    tables = {t.heading: markdown(t.columns, t.rows) for t in tables_of(report)}
    return {
        "machine": "\n".join(notes_of(report)),
        "throughput": by_game("Decisions a second", rates),
        "ratios": tables["Ratios"],
        "scaling": by_game("Median ratio", scaling),
        "sizes": tables["Sizes"],
    }
