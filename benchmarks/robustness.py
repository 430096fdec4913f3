"""Judge each claim under each set of assumptions, on the real scores: data/robustness.csv.

It then prints the tables of docs/papers.md.
"""

import argparse

import pandas as pd

import scorefusion as sf
from scorefusion.findings.claims import TESTS
from scorefusion.findings.robustness import (
    DEFAULT,
    STORED,
    changes_with,
    robustness,
    stored_verdicts,
)
from scorefusion.reading.files import write_csv


def markdown(table: pd.DataFrame) -> str:
    """A table of text, with its index as the first column."""
    table = table.reset_index()
    head, *rows = (f"| {' | '.join(row)} |" for row in [table.columns, *table.to_numpy()])
    return "\n".join([head, "|---" * table.shape[1] + "|", *rows])


def verdict_table(stored: pd.DataFrame) -> pd.DataFrame:
    """Each claim under our defaults, and what changes the bootstrap's verdict."""
    default = stored[stored["assumptions"] == DEFAULT].set_index("claim")
    by_test = {test: default[default["test"] == test] for test in TESTS}
    first = by_test[TESTS[0]]
    table = pd.DataFrame({"Statement": first["text"], "Gain": first["gain"].map("{:+.0%}".format)})
    for test, rows in by_test.items():
        table[test.capitalize()] = rows["verdict"]
    table["The bootstrap's verdict changes with"] = changes_with(stored, "bootstrap")
    return table.rename(index=lambda name: name.replace("*", r"\*")).rename_axis("Claim")


def rate_table(stored: pd.DataFrame) -> pd.DataFrame:
    """The mean HTER, in per cent, of the systems that the main claims compare."""
    rows = stored[stored["test"] == TESTS[0]].set_index(["claim", "assumptions"])
    a1, a2, b1, b2 = (rows.xs(claim) for claim in ("A1", "A2", "B1", "B2"))
    rates = {
        "orig-mean": a1["rival_hter"],
        "margin-mean": a1["system_hter"],
        "orig-margin-mean": a2["system_hter"],
        "F-mean": b2["system_hter"],
        "PKI": b1["system_hter"],
        "Best control": b1["rival_hter"],
    }
    table = (100 * pd.DataFrame(rates)).map("{:.2f}".format).rename_axis("Assumptions")
    table["Best control"] += " (" + b1["rival"] + ")"
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stored", action="store_true", help="only print the tables")
    if not parser.parse_args().stored:
        write_csv(robustness(sf.benchmark("lp1")), STORED, index=False, float_format="%.7f")
    for make in (rate_table, verdict_table):
        print(markdown(make(stored_verdicts())), end="\n\n")
