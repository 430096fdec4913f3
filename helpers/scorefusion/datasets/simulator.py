"""Simulated XM2VTS scores, from a model fitted to the statistics of the real LP1 scores.

Behind the eight scores of an access stands a standard normal vector, a sum of Gaussian effects:

    client access:    client + access
    impostor access:  client + impostor + client-impostor pair + access

Each effect has its own covariance between experts, and a client's effects in the two classes are
correlated. Each expert's quantile function then turns the normal value into a score. LP2's five
experts borrow the parameters of their LP1 namesakes: an assumption, for want of their scores.
No two client accesses share a day's effect, so each is an ``info:session`` of its own.
"""

import json

import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline

from scorefusion.datasets.locations import BUNDLED
from scorefusion.datasets.splits import Split
from scorefusion.datasets.xm2vts import EXPERTS, with_sessions
from scorefusion.scores.table import Floats, score_table

PARAMETERS = BUNDLED / "data" / "simulator.json"
SHOTS = 8  # accesses by one impostor against one client


class Population:
    """Simulated clients, from whom any number of score tables can be drawn.

    Populations with the same ``seed`` are the same people, clients and impostors alike; another
    ``recording`` gives them other accesses.

    >>> table = Population(clients=10, seed=1).draw(client_accesses=3, impostors=4)
    >>> table["is_client"].value_counts().to_dict()
    {False: 320, True: 30}
    """

    def __init__(self, clients: int = 200, seed: int = 0, recording: int = 0) -> None:
        self._model = json.loads(PARAMETERS.read_text(encoding="utf-8"))
        self._people = np.random.default_rng([seed, 0])
        self._accesses = np.random.default_rng([seed, 1 + recording])
        self._clients = np.arange(clients)
        self._next_id = clients
        self._as_client, self._as_target = np.hsplit(self._effect("client", clients), 2)

    def draw(self, client_accesses: int, impostors: int, shots: int = SHOTS) -> pd.DataFrame:
        """New accesses by each client, and ``shots`` against each by each of some new impostors."""
        clients = len(self._clients)
        genuine = self._as_client[:, None] + self._effect("client access", clients, client_accesses)
        attempts = (
            self._as_target[:, None]
            + self._effect("impostor", impostors, 1, 1)
            + self._effect("pair", impostors, clients, 1)
            + self._effect("impostor access", impostors, clients, shots)
        )
        scores = np.vstack([self._scores("client", genuine), self._scores("impostor", attempts)])
        owners = self._clients.repeat(client_accesses)
        claimed = np.append(owners, np.tile(self._clients.repeat(shots), impostors))
        true = np.append(owners, self._next_id + np.arange(impostors).repeat(clients * shots))
        self._next_id += impostors

        columns = dict(zip(EXPERTS["LP1"], scores.T, strict=True))
        return with_sessions(score_table(claimed, true, claimed == true, columns))

    def _effect(self, name: str, *shape: int) -> Floats:
        # Cholesky's factor is unique, so a seed gives the same scores with any LAPACK.
        factor = np.linalg.cholesky(self._model["covariance"][name])
        random = self._accesses if name.endswith("access") else self._people
        return random.standard_normal((*shape, len(factor))) @ factor.T

    def _scores(self, name: str, normal: Floats) -> Floats:
        marginal = self._model["marginal"][name]
        columns = normal.reshape(-1, normal.shape[-1]).T
        scores = []
        for expert, z in zip(EXPERTS["LP1"], columns, strict=True):
            quantile = make_interp_spline(marginal["z"], marginal[expert], k=1)
            limit = self._model["limit"].get(expert, np.inf)
            scores.append(quantile(z).clip(-limit, limit))
        return np.column_stack(scores)


def protocols(seed: int = 0) -> dict[str, Split]:
    """Simulated LP1 and LP2 at the papers' size: 13 experts, 400 + 111,800 evaluation accesses.

    The same people appear in both.

    >>> {name: [len(table) for table in split] for name, split in protocols().items()}
    {'LP1': [40600, 112200], 'LP2': [40400, 112200]}
    """
    splits = {}
    for number, (name, enrolled) in enumerate([("LP1", 3), ("LP2", 2)]):
        population = Population(200, seed, recording=number)
        development = population.draw(enrolled, 25)
        evaluation = population.draw(2, 70)
        # The real set has 559 impostor recordings, not 70 x 8: leave out the last one.
        last = evaluation.index[-200 * SHOTS :: SHOTS]
        unused = [expert for expert in EXPERTS["LP1"] if expert not in EXPERTS[name]]
        evaluation = evaluation.drop(index=last, columns=unused).reset_index(drop=True)
        splits[name] = Split(development.drop(columns=unused), evaluation)
    return splits
