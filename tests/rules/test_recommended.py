"""The recommended system: its parts against independent answers, and awkward score sets."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit
from scipy.stats import norm
from shapes import SHAPES, shaped_task
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

import scorefusion as sf
from chapters.four_matchers_and_a_gallery import halves
from scorefusion.datasets import bssr1
from scorefusion.features.shrinkage import (
    ClientLLR,
    ClientMean,
    Profile,
    ShrunkZ,
    shrunk,
    variances,
)
from scorefusion.features.straightening import Straighten
from scorefusion.rules.likelihood import LLR
from scorefusion.rules.tied import TiedLLR
from scorefusion.scores.accesses import Accesses
from scorefusion.scores.calibration import cllr, min_cllr

pytestmark = pytest.mark.filterwarnings("error")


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
    means = shrunk(values, client, 5000).known
    assert variances(values, client) == pytest.approx((1, 4), abs=0.15)
    own = np.bincount(client, values) / np.bincount(client)
    errors = [np.mean((guess - truth) ** 2) for guess in (means, own, values.mean())]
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
    named, nameless = (
        ShrunkZ().fit_transform(rows)["expert 0"][: len(table)]
        for rows in (repeated, repeated.drop(columns="true_id"))
    )
    assert np.allclose(named, once) and not np.allclose(nameless, once)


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
    with pytest.raises(ValueError, match="one class is not enough"):
        LLR().fit(X, np.ones(200))


@pytest.mark.parametrize("warp", [np.tanh, expit, np.exp, np.negative, lambda y: 1 - expit(y)])
def test_straightening_finds_the_hidden_gaussians(warp):
    is_client = np.arange(3000) < 500
    hidden = np.random.default_rng(0).normal(np.where(is_client, 2, -2))
    table = sf.score_table(None, None, is_client, {"y": warp(hidden)})
    assert np.corrcoef(Straighten().fit_transform(table)["y"], hidden)[0, 1] > 0.995
    assert Straighten().fit(table.assign(y=hidden)).learned_["y"].bend is None


@pytest.mark.parametrize("scale, offset", [(1e-12, 0), (1e25, 0), (1, 1e6), (-3, 7)])
def test_names_units_and_direction_do_not_matter(split, scale, offset):
    def changed(table):
        table = table.assign(**{"expert 0": table["expert 0"] * scale + offset})
        return table.rename(columns={"expert 0": "FH-MLP"})

    assert fused(*map(changed, split)) == pytest.approx(fused(*split), abs=0.02)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.slow
def test_on_a_new_draw_of_every_shape_it_is_not_far_behind_the_mean_or_logistic_regression(shape):
    benchmark = sf.Benchmark(shape, [shaped_task(200, **SHAPES[shape])])
    results = sf.run(benchmark, ["orig-mean", "orig-logistic", "recommended"], cache=False)
    *baselines, ours = results.averages()["wer"]
    assert ours < 1.25 * min(baselines)


@pytest.mark.slow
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
    scores = fused(kept, evaluation)
    assert cllr(*sf.by_class(evaluation, scores)) < 0.3


def test_a_constant_or_copied_expert_does_no_harm(split):
    padded = [table.assign(dead=3.0, copy=table["expert 0"]) for table in split]
    assert np.corrcoef(fused(*padded), fused(*split))[0, 1] > 0.995
    dead = [table[["claimed_id", "true_id", "is_client", "dead"]] for table in padded]
    assert fused(*dead) == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("client, impostor", [([1], [0]), ([1, 1], [0, 0, 0]), ([3, 4], [1, 2])])
def test_the_smallest_sets_are_separated(client, impostor):
    is_client = np.arange(len(client + impostor)) < len(client)
    table = sf.score_table(["a"] * is_client.size, None, is_client, {"y": client + impostor})
    assert (sf.system("recommended").fit(table).predict(table) == is_client).all()


def test_scores_that_would_all_count_as_infinite_are_refused(split):
    huge = split.development.assign(**{"expert 0": split.development["expert 0"] * 1e200})
    with pytest.raises(ValueError, match="Rescale 'expert 0'"):
        sf.system("recommended").fit(huge)


def test_a_wild_score_counts_no_more_than_a_very_good_one(split):
    fusion = sf.system("recommended").fit(split.development)
    y, some = split.evaluation["expert 0"], np.arange(len(split.evaluation)) % 10 == 0
    high, wild = (split.evaluation.assign(**{"expert 0": y.mask(some, v)}) for v in (1e3, 1e25))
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


def two_experts_two_sources(n=300):
    """Each expert's score has spread 1 in both classes, and its other source varies less."""
    is_client = np.arange(n) < n // 5
    X = np.random.default_rng(0).normal(size=(n, 4))
    for rows in (is_client, ~is_client):
        X[rows] = (X[rows] - X[rows].mean(axis=0)) / X[rows].std(axis=0)
    return X * [1, 0.5, 1, 0.5] + np.outer(is_client, [3, 0.2, 4, -0.1]), is_client


def test_the_tied_rule_minimises_the_loss_that_it_documents():
    X, is_client = two_experts_two_sources()
    weights = np.where(is_client, 0.15 / 60, 0.85 / 240)

    def llr(p):
        return X @ (np.outer([0.6, 0.8], p[:2]).ravel() + p[2:6]) + p[6]

    def loss(p):
        s = (llr(p) + logit(0.15)) * np.where(is_client, -1, 1)
        ridge = 4 * (1 / 60 + 1 / 240) * (0.003 * p[:2] @ p[:2] + 0.05 * p[2:6] @ p[2:6])
        return 100 * (weights @ np.logaddexp(0, s) + ridge / 2)

    rule = TiedLLR(ties=(0.05,)).fit_rows(X, Accesses.of(X, is_client).rows, (2, 2))
    best = minimize(loss, np.zeros(7), tol=1e-10).x
    assert rule.decision_function(X) == pytest.approx(llr(best), abs=0.01)


def test_a_tight_tie_weighs_experts_by_their_gaps_and_none_is_logistic_regression():
    X, is_client = two_experts_two_sources()
    tight = TiedLLR(ties=(1e6,)).fit_rows(X, Accesses.of(X, is_client).rows, (2, 2)).coef_
    assert tight[:2] / tight[2:] == pytest.approx([3 / 4, 3 / 4], rel=1e-3)
    free = LogisticRegression(C=1e9, class_weight="balanced", tol=1e-9).fit(X[:, :2], is_client)
    loose = TiedLLR(prior=0.5, ties=(1e-9,)).fit(X[:, :2], is_client)
    assert loose.coef_ == pytest.approx(free.coef_[0], rel=1e-3)
    with pytest.raises(ValueError, match="one or more ties"):
        TiedLLR(ties=()).fit(X, is_client)


def test_the_tie_is_loosened_when_held_out_accesses_reward_it():
    rng, is_client = np.random.default_rng(0), np.arange(2000) < 1000
    noise = rng.normal(size=(2000, 1))
    X = 3 * noise + rng.normal(size=(2000, 2)) * 0.3 + np.outer(is_client, [2, 0])
    rule = TiedLLR().fit(X, is_client)  # the second expert is useless alone, yet cancels the noise
    assert rule.shares_[0] < 0.01 and rule.coef_[1] < -0.9 * rule.coef_[0]


def test_the_tied_rule_follows_scikit_learn_s_conventions():
    with warnings.catch_warnings(action="ignore"):
        checks = check_estimator(TiedLLR(), on_fail=None)
    assert [check["check_name"] for check in checks if check["status"] == "failed"] == []


@pytest.mark.parametrize("experts", [2, 8])
def test_an_unseen_client_is_scored_by_a_system_without_client_statistics(experts):
    development, evaluation = shaped_task(4, experts=experts).splits[0]
    new = evaluation.index % 2 == 0
    mixed = evaluation.assign(claimed_id=evaluation["claimed_id"].mask(new, "somebody new"))
    scores = fused(development, mixed)
    plain = sf.system("recommended")
    plain.set_params(sources=plain.sources[:3]).fit(development)
    assert scores[new] == pytest.approx(plain.decision_function(evaluation[new]), abs=1e-6)
    assert scores[~new] == pytest.approx(fused(development, evaluation[~new]))


@pytest.mark.parametrize("experts", [3, 9])
def test_every_access_with_any_score_gets_a_calibrated_llr(experts):
    rng, split = np.random.default_rng(0), shaped_task(5, experts=experts, gap=2.5).splits[0]
    for table in split:
        gaps = rng.random((len(table), experts)) < 0.2
        gaps[gaps.all(axis=1), 0] = False
        table.iloc[:, 3:-1] = table.iloc[:, 3:-1].mask(gaps)
    scores = fused(*split)
    classes = sf.by_class(split.evaluation, scores)
    assert np.abs(scores).max() < 100 and cllr(*classes) - min_cllr(*classes) < 0.03
    assert fused(split.development, split.evaluation[::900]) == pytest.approx(scores[::900])


def test_a_failed_access_is_rejected_however_good_its_other_score(split):
    best = split.evaluation.nlargest(2, "expert 1").assign(**{"failed:expert 0": [True, False]})
    fusion = sf.system("recommended").fit(split.development)
    assert fusion.predict(best, alpha=0.05).tolist() == [False, True]


def test_it_stays_calibrated_when_the_development_scores_separate_perfectly():
    task = shaped_task(6, experts=4, gap=5.5, clients=30, impostors=10, shots=1, effect=0.2)
    fusion = sf.system("recommended").fit(task.splits[0].development)
    assert fusion.development_[0].min() > fusion.development_[1].max()
    evaluation = task.splits[0].evaluation
    classes = sf.by_class(evaluation, fusion.decision_function(evaluation))
    assert 0 < min_cllr(*classes) < cllr(*classes) < min_cllr(*classes) + 0.005


@pytest.mark.real
@pytest.mark.slow
def test_on_bssr1_the_failed_sample_is_scored_and_98_per_cent_are_accepted():
    development, evaluation = halves(bssr1.scores(), seed=1)
    assert evaluation["face-C"].isna().any()
    scores = fused(development, evaluation)
    assert np.abs(scores).max() < 100
    assert sf.frr_at_far(*sf.by_class(evaluation, scores), 1e-4) < 0.02


def test_beyond_most_free_experts_only_the_scores_have_weights_of_their_own():
    X, is_client = two_experts_two_sources()
    rows = Accesses.of(X, is_client).rows
    free, pooled = (TiedLLR(most_free=most).fit_rows(X, rows, (2, 2)).coef_ for most in (2, 1))
    assert pooled[1] / pooled[3] == pytest.approx(3 / 4)  # as the experts' gaps
    assert pooled[0] / pooled[2] != pytest.approx(3 / 4, abs=1e-3)
    assert free[1] / free[3] != pytest.approx(3 / 4, abs=1e-3)


@pytest.mark.slow
def test_too_many_experts_are_refused_and_each_remedy_works():
    is_client = np.arange(40) < 20
    scores = np.random.default_rng(0).normal(size=(301, 40)) + 3 * is_client
    table = sf.score_table(None, None, is_client, {f"e{k}": y for k, y in enumerate(scores)})
    with pytest.raises(ValueError, match="at most 300 experts, not 301"):
        sf.system("recommended").fit(table)
    fewer = sf.system("recommended").set_params(experts=["e0", "e1", "e2"])
    assert fewer.fit(table).score(table) == 1
    assert sf.system("orig-logistic").fit(table).score(table) == 1
