"""The recommended system: its parts against independent answers, and awkward score sets."""

import json
import pickle
import runpy
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit
from scipy.stats import norm

import scorefusion as sf
from scorefusion.evaluation.bootstrap import bootstrap_headline
from scorefusion.features import FallbackWarning
from scorefusion.features.shrinkage import ClientLLR, ClientMean, Profile, Shrunk, ShrunkZ
from scorefusion.features.straightening import Straighten
from scorefusion.findings import ladder
from scorefusion.rules.likelihood import LLR
from scorefusion.rules.systems import PKI
from scorefusion.scores.calibration import cllr, min_cllr

pytestmark = pytest.mark.filterwarnings("error")
SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "ladder.py"))
shaped_task = SCRIPT["shaped_task"]


def fused(development, evaluation):
    return sf.system("recommended").fit(development).decision_function(evaluation)


@pytest.fixture(scope="module")
def split():
    return shaped_task(100).splits[0]


def test_shrinkage_recovers_the_variances_and_beats_both_extremes():
    rng = np.random.default_rng(0)
    truth = rng.normal(5, 1, 5000)
    client = np.arange(5000).repeat(rng.integers(1, 5, 5000))
    values = rng.normal(truth[client], 2)
    shrunk = Shrunk.of(values, client, 5000)
    assert (shrunk.between, shrunk.within) == pytest.approx((1, 4), abs=0.15)
    own = np.bincount(client, values) / np.bincount(client)
    errors = [np.mean((guess - truth) ** 2) for guess in (shrunk.means(), own, values.mean())]
    assert errors[0] < 0.7 * min(errors[1:])


def test_a_training_score_is_left_out_of_its_own_mean():
    y = [0, 2, 4, 6, -5, -6]  # overall 3, between 7, within 2: one other score has weight 7/9
    table = sf.score_table(list("aabbab"), None, [1, 1, 1, 1, 0, 0], {"y": y})
    expected = [3 + 7 / 9 * (other - 3) for other in (2, 0, 6, 4)] + [1.25, 4.75]
    assert ClientMean().fit_transform(table)["y"].tolist() == pytest.approx(expected)


def test_an_impostor_s_repeated_attempts_count_once():
    table = shaped_task(1, shots=1).splits[0].development
    repeated = pd.concat([table, *[table[~table["is_client"]]] * 3])
    once = ShrunkZ().fit_transform(table)["expert 0"].to_numpy()
    for by_impostor in (True, False):
        again = ShrunkZ(by_impostor).fit_transform(repeated)["expert 0"][: len(table)]
        assert np.allclose(again, once) == by_impostor


def test_the_client_llr_is_a_ratio_of_densities_held_flat_in_the_tails():
    y, profile = np.linspace(-9, 12, 85), Profile(mu_c=4, mu_i=0, var_c=4, var_i=1)
    llr, inside = ClientLLR().feature(y, profile), (y >= -1) & (y <= 6)
    assert llr[inside] == pytest.approx((norm.logpdf(y, 4, 2) - norm.logpdf(y))[inside])
    assert (np.diff(llr) >= 0).all()


def test_the_rule_minimises_the_loss_that_it_documents():
    is_client = np.arange(200) < 30
    X = np.random.default_rng(0).normal(size=(200, 2)) * [1, 50] + np.outer(is_client, [2, 40])
    weights = np.where(is_client, 0.25 / 30, 0.75 / 170)
    Z = (X - weights @ X) / np.sqrt(np.cov(X.T, aweights=weights, bias=True).diagonal())

    def loss(p):
        s = (Z @ p[:2] + p[2] + logit(0.25)) * np.where(is_client, -1, 1)
        return weights @ np.logaddexp(0, s) + 0.1 * 2 * (1 / 30 + 1 / 170) * p[:2] @ p[:2] / 2

    best = minimize(loss, np.zeros(3), tol=1e-9).x
    scores = LLR(penalty=0.1).fit(X, is_client).decision_function(X)
    assert scores == pytest.approx(Z @ best[:2] + best[2], abs=1e-3)
    with pytest.raises(ValueError, match="prior must lie"):
        LLR(prior=1).fit(X, is_client)
    with pytest.raises(ValueError, match="both classes"):
        LLR().fit(X, np.ones(200))


@pytest.mark.parametrize("warp", [np.tanh, expit, np.exp, np.negative, lambda y: 1 - expit(y)])
def test_straightening_finds_the_hidden_gaussians(warp):
    is_client = np.arange(3000) < 500
    hidden = np.random.default_rng(0).normal(np.where(is_client, 2, -2))
    table = sf.score_table(None, None, is_client, {"y": warp(hidden)})
    assert np.corrcoef(Straighten().fit_transform(table)["y"], hidden)[0, 1] > 0.995
    assert Straighten().fit(table.assign(y=hidden)).learned_["y"].bend is None


@pytest.mark.parametrize("scale, offset", [(1e-12, 0), (1e200, 0), (1, 1e6), (-3, 7)])
def test_names_units_and_direction_do_not_matter(split, scale, offset):
    def changed(table):
        table = table.assign(**{"expert 0": table["expert 0"] * scale + offset})
        return table.rename(columns={"expert 0": "FH-MLP"})

    assert fused(*map(changed, split)) == pytest.approx(fused(*split), abs=0.02)


@pytest.mark.parametrize("shape", SCRIPT["SHAPES"])
def test_on_new_draws_of_every_shape_it_costs_no_more_than_the_published_system(shape):
    tasks = [shaped_task(seed, **SCRIPT["SHAPES"][shape]) for seed in (100, 101, 102)]
    systems = {PKI: sf.system(PKI).set_params(rule__C=0.1), "new": sf.system("recommended")}
    with warnings.catch_warnings(action="ignore", category=FallbackWarning):
        wer = ladder.costs(sf.run(sf.Benchmark(shape, tasks), systems, cache=False))["wer"]
    assert wer["new"] < wer[PKI]


def test_it_is_calibrated_on_300_000_rows():
    development, evaluation = shaped_task(7, clients=1000, enrolled=30, impostors=90).splits[0]
    assert len(development) == 300_000
    classes = sf.by_class(evaluation, fused(development, evaluation))
    assert cllr(*classes) - min_cllr(*classes) < 0.015


def test_ids_may_be_absent_in_part_or_altogether(split):
    development, evaluation = split
    nameless = development.assign(claimed_id=None, true_id=None)
    no_columns = development.drop(columns=["claimed_id", "true_id"])
    assert fused(nameless, evaluation) == pytest.approx(fused(no_columns, evaluation))
    patchy = development.assign(
        claimed_id=development["claimed_id"].mask(development.index % 5 == 0),
        true_id=development["true_id"].mask(development.index % 7 == 0),
    )
    assert cllr(*sf.by_class(evaluation, fused(patchy, evaluation))) < 0.3


def test_clients_with_one_score_or_none_or_never_seen(split):
    development, evaluation = split
    number = development["claimed_id"].str[7:].astype(int)
    rank = development.groupby(["claimed_id", "is_client"]).cumcount()
    kept = development[(number >= 10) & ~(development["is_client"] & (rank >= number % 4))]
    with pytest.warns(FallbackWarning, match="900 of 9000"):
        scores = fused(kept, evaluation)
    assert cllr(*sf.by_class(evaluation, scores)) < 0.3


def test_a_constant_or_copied_expert_does_no_harm(split):
    padded = [table.assign(dead=3.0, copy=table["expert 0"]) for table in split]
    assert np.corrcoef(fused(*padded), fused(*split))[0, 1] > 0.999
    dead = [table[["claimed_id", "true_id", "is_client", "dead"]] for table in padded]
    assert not fused(*dead).any()


@pytest.mark.parametrize("client, impostor", [([1], [0]), ([1, 1], [0, 0, 0]), ([3, 4], [1, 2])])
def test_the_smallest_sets_are_separated(client, impostor):
    is_client = np.arange(len(client + impostor)) < len(client)
    table = sf.score_table(["a"] * is_client.size, None, is_client, {"y": client + impostor})
    assert (sf.system("recommended").fit(table).predict(table) == is_client).all()


def test_a_wild_score_counts_no_more_than_a_very_good_one(split):
    fusion = sf.system("recommended").fit(split.development)
    high, wild = (split.evaluation.assign(**{"expert 0": value}) for value in (1e3, 1e30))
    assert fusion.decision_function(wild) == pytest.approx(fusion.decision_function(high))


def test_a_decision_depends_on_its_own_claim_and_scores_alone(split):
    fusion = pickle.loads(pickle.dumps(sf.system("recommended").fit(split.development)))
    some = split.evaluation.iloc[::-50].drop(columns=["true_id", "is_client"])
    assert fusion.decision_function(some) == pytest.approx(fused(*split)[::-50])


def test_run_counts_the_errors_that_a_fitted_system_makes(split):
    task = sf.Task("pair", ["expert 0", "expert 1"], [split])
    row = sf.run(sf.Benchmark("", [task]), ["recommended"], [0.8], cache=False).epc().iloc[0]
    classes = sf.by_class(split.evaluation, fused(*split))
    assert (row["far"], row["frr"]) == sf.far_frr(*classes, np.log(4))


def test_the_ladder_runs_from_the_published_system_to_the_recommended_one():
    first, *_, last = ladder.rungs().values()
    assert (repr(first), repr(last)) == (repr(sf.system(PKI)), repr(sf.system("recommended")))


def test_the_docs_show_the_stored_figures():
    page, tables = SCRIPT["DOCS"].read_text("utf-8"), SCRIPT["tables"](ladder.stored())
    assert len(tables) == 5
    assert [name for name, table in tables.items() if table not in page] == []


def test_the_code_still_gives_the_stored_figures_on_a_simulated_shape():
    tasks = [shaped_task(seed, **SCRIPT["SHAPES"]["probabilities"]) for seed in range(8)]
    found = ladder.costs(sf.run(sf.Benchmark("", tasks), [PKI, "recommended"], cache=False))
    stored = ladder.stored().loc["probabilities", ["hter", "wer"]]
    assert found.to_numpy() == pytest.approx(stored.to_numpy(), rel=0.005)


@pytest.mark.real
def test_the_code_still_gives_the_stored_figures_on_lp2():
    results = sf.run(sf.benchmark("lp2"), [PKI, "recommended"], cache=False)
    columns = ["gain", "gain_low", "gain_high"]
    found = bootstrap_headline(results, "recommended", PKI)[columns]
    stored = ladder.stored().loc[("lp2", "recommended"), columns]
    assert found.to_numpy() == pytest.approx(stored.to_numpy(), abs=0.01)


def test_the_first_release_s_method_keeps_its_numbers():
    released = Path(__file__).parents[1] / "released" / "v1"
    development, evaluation = (
        sf.read_scores(released / f"simulated-{side}.csv") for side in ("development", "evaluation")
    )
    scores, threshold = json.loads((released / "fused.json").read_text())["recommended"]
    fusion = sf.system("recommended-v1").fit(development)
    assert fusion.decision_function(evaluation) == pytest.approx(scores, abs=1e-6)
    assert fusion.threshold_at(0.8) == pytest.approx(threshold)
