"""The speed figures, from `bench.json`."""

import json
from collections import defaultdict

from docs.parts.tables import DOCS, by_game, markdown
from touchline.benchmarks.agents import EXPERT, NETWORK
from touchline.benchmarks.tables import key_of, notes_of, tables_of, with_spread

HEADLINE_WORK = ("AEC loop", "batch of 1,024", "playouts", NETWORK, EXPERT)
GAME_OF = {"physics": "fito_football"}


def speed_parts() -> dict[str, str]:
    report = json.loads((DOCS / "bench.json").read_text(encoding="utf-8"))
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
