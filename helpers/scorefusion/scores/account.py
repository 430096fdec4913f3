"""What a score table holds, in a few lines: the account of whatever was inferred."""

import pandas as pd

from scorefusion.scores.inference import OUR_FUSION
from scorefusion.scores.table import experts, has_role, memberships, with_experts


def describe(table: pd.DataFrame) -> list[str]:
    """Give the account of a score table.

    Parameters
    ----------
    table : DataFrame
        A score table.

    Returns
    -------
    list of str
        The experts, the columns left out, the accesses and people of each class, any subsets,
        and the reader's notes, which name the rows that were set aside.

    Examples
    --------
    >>> table = pd.DataFrame({"true_id": [*"abb"], "is_client": [1, 0, 0], "face": [9, 1, 2]})
    >>> print(*describe(table.assign(height=1.8)), sep="\\n")
    Experts: face.
    Not fused: height.
    Client accesses: 1 (people: 1).
    Impostor accesses: 2 (people: 1).
    'height' is not named like a score: not fused. If it is a score, pass experts=[...].
    """
    table = with_experts(table)
    names = experts(table)
    lines = [f"Experts: {', '.join(map(str, names))}."]
    for name in filter(OUR_FUSION.fullmatch, map(str, names)):
        lines.append(f"The column {name!r} is a fusion.")
    others = map(str, table.columns.drop(names))
    left_out = [name for name in others if name.startswith("info:") or not has_role(name)]
    if left_out:
        lines.append(f"Not fused: {', '.join(left_out)}.")

    kinds = {"Unlabelled accesses": table}
    if "is_client" in table:
        client, impostor, attack = memberships(table).values()
        kinds = {
            "Client accesses": table[client],
            "Impostor accesses": table[impostor],
            "Attacks": table[attack],
        }
    if "info:subset" in table:
        kinds |= {f"Subset {name!r}": rows for name, rows in table.groupby("info:subset")}
    lines += [f"{kind}: {len(rows):,}{_people(rows)}." for kind, rows in kinds.items() if len(rows)]
    return list(dict.fromkeys(lines + table.attrs["notes"]))


def _people(rows: pd.DataFrame) -> str:
    for role, word in [("true_id", "people"), ("claimed_id", "claimed ids")]:
        if role in rows and (count := rows[role].nunique()):
            return f" ({word}: {count:,})"
    return ""
