"""Fit the simulator to the real LP1 scores' statistics: python tools/fit_simulator.py

Only marginals and covariances go in. No fusion result does.
"""

import json
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm, rankdata

from scorefusion.datasets import simulator, xm2vts
from scorefusion.scores.table import Floats, experts

# Knots of the quantile functions, in normal units, as far out as each class's size supports.
KNOTS = {"client": np.linspace(-2.75, 2.75, 23), "impostor": np.linspace(-3.75, 3.75, 31)}
LIMITS = {"FH-MLP": 1.1, "DCTs-MLP": 1.0, "DCTb-MLP": 1.0}  # FH's output passes 1 a little


def arranged(table: pd.DataFrame) -> tuple[Floats, Floats]:
    """Scores by (client, access, expert), and by (impostor, client, access, expert)."""
    ordered = table.sort_values(["true_id", "claimed_id"], kind="stable")
    n, names = table["claimed_id"].nunique(), experts(table)
    clients, impostors = ordered[ordered["is_client"]], ordered[~ordered["is_client"]]
    return (
        clients[names].to_numpy().reshape(n, -1, len(names)),
        impostors[names].to_numpy().reshape(impostors["true_id"].nunique(), n, -1, len(names)),
    )


def normal_scores(scores: Floats) -> Floats:
    """Replace each expert's scores by the standard normal values of the same ranks."""
    flat = scores.reshape(-1, scores.shape[-1])
    return norm.ppf((rankdata(flat, axis=0) - 0.5) / len(flat)).reshape(scores.shape)


def scatter(deviations: Floats, degrees_of_freedom: int) -> Floats:
    """The covariance of deviations whose last axis is the expert."""
    flat = deviations.reshape(-1, deviations.shape[-1])
    return flat.T @ flat / degrees_of_freedom


def components(clients: Floats, impostors: Floats) -> dict[str, Floats]:
    """Each effect's covariance, by the method of moments for balanced designs (ANOVA)."""
    (n, k, d), (m, _, shots, _) = clients.shape, impostors.shape
    own, cells = clients.mean(axis=1), impostors.mean(axis=2)
    by_impostor, by_target = cells.mean(axis=1), cells.mean(axis=0)
    client_access = scatter(clients - own[:, None], n * (k - 1))
    impostor_access = scatter(impostors - cells[:, :, None], m * n * (shots - 1))
    interaction = cells - by_impostor[:, None] - by_target + by_target.mean(axis=0)
    cell_noise = scatter(interaction, (m - 1) * (n - 1))
    client = np.cov(np.hstack([own, by_target]).T)
    client[:d, :d] -= client_access / k
    client[d:, d:] -= cell_noise / m
    return {
        "client": client,
        "impostor": np.cov(by_impostor.T) - cell_noise / n,
        "pair": cell_noise - impostor_access / shots,
        "client access": client_access,
        "impostor access": impostor_access,
    }


def positive_definite(covariance: Floats) -> Floats:
    """Raise the eigenvalues that sampling noise pushed to zero or below."""
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.maximum(values, 1e-3)) @ vectors.T


def fit(table: pd.DataFrame) -> dict[str, Any]:
    """The simulator's parameters."""
    classes = dict(zip(KNOTS, arranged(table), strict=True))
    effects = components(*map(normal_scores, classes.values()))
    marginal = {}
    for name, scores in classes.items():
        quantiles = np.quantile(scores.reshape(-1, scores.shape[-1]), norm.cdf(KNOTS[name]), axis=0)
        columns = dict(zip(experts(table), quantiles.T.round(5).tolist(), strict=True))
        marginal[name] = {"z": KNOTS[name].tolist(), **columns}
    covariance = {name: positive_definite(c).round(5).tolist() for name, c in effects.items()}
    return {"marginal": marginal, "covariance": covariance, "limit": LIMITS}


if __name__ == "__main__":
    text = json.dumps(fit(xm2vts.lp1())).replace("], ", "],\n ")
    simulator.PARAMETERS.write_text(text + "\n", encoding="utf-8")
