"""The fixed rules and the robust GMM, and what they reach on BSSR1."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

import scorefusion as sf
from chapters.four_matchers_and_a_gallery import halves
from chapters.four_matchers_and_a_gallery import simulation as simulated_bssr1
from scorefusion.datasets import bssr1
from scorefusion.rules import GMM, Max, Min, Product, RobustGMM

rng = np.random.default_rng(0)
Y = np.arange(6000) < 2000
CLASSES = multivariate_normal([3, 3], [[4, 1], [1, 2]]), multivariate_normal([0, 0], [1, 0.5])
X = np.where(Y[:, None], *(one.rvs(len(Y), random_state=rng) for one in CLASSES))
NEAR = rng.uniform(-0.5, 2, (50, 2))


def test_fixed_rules_by_hand():
    rows = [[0.1, 0.2, 0.4], [np.nan, 0.9, 0.4], [0.5, -0.5, -0.5]]
    for rule, expected in [
        (Max, [0.4, 0.9, 0.5]),
        (Min, [0.1, 0.4, -0.5]),
        (Product, [0.2, 0.6, 0]),
    ]:
        assert rule().fit(np.eye(3), [1, 0, 0]).decision_function(rows) == pytest.approx(expected)


def test_the_product_refuses_signed_scores_and_survives_many_small_ones():
    with pytest.raises(ValueError, match="minmax-product"):
        sf.system("orig-product").fit(X, Y)
    small = np.full((2, 74), 1e-9)
    assert Product().fit(small, [1, 0]).decision_function(small) == pytest.approx(
        small[:, 0], rel=1e-9, abs=0
    )


@pytest.mark.parametrize(
    "name", ["minmax-product", "tanh-max", "mad-min", "T-mean", "S-mean", "AS-mean", "orig-rgmm"]
)
def test_named_systems_score_a_table_with_gaps_and_no_labels(name):
    development, evaluation = halves(simulated_bssr1(80))
    evaluation = evaluation.assign(**{"face-G": evaluation["face-G"].mask(lambda y: y < 63)})
    fused = sf.system(name).fit(development).decision_function(evaluation[bssr1.EXPERTS])
    assert sf.eer(*sf.by_class(evaluation, fused)) < 0.1


def test_near_its_data_the_robust_gmm_gives_the_true_llr():
    rule = RobustGMM().fit(X, Y)
    true = CLASSES[0].logpdf(NEAR) - CLASSES[1].logpdf(NEAR)
    assert rule.decision_function(NEAR) == pytest.approx(true, abs=0.3)
    marginal = norm(3, 2).logpdf(NEAR[:, 0]) - norm(0, 1).logpdf(NEAR[:, 0])
    assert rule.decision_function(NEAR * [1, np.nan]) == pytest.approx(marginal, abs=0.2)
    assert rule.decision_function([[np.nan, np.nan]]) == [0]


def test_far_from_its_data_it_has_no_opinion():
    angles = np.linspace(0, 2 * np.pi, 36)
    circle, rule = np.column_stack([np.cos(angles), np.sin(angles)]), RobustGMM().fit(X, Y)
    assert GMM(1).fit(X, Y).decision_function(50 * circle).min() > 700
    for radius, most in [(50, 1), (1e3, 0.05), (1e300, 1e-9)]:
        assert np.abs(rule.decision_function(radius * circle)).max() < most


@pytest.mark.slow
def test_it_finds_two_clusters_whatever_the_order_and_units():
    features = X + np.where(~Y & (np.arange(len(Y)) % 2 == 0), 9, 0)[:, None]
    rule, order = RobustGMM().fit(features, Y), np.random.default_rng(1).permutation(len(Y))
    assert (len(rule.client_.weights), len(rule.impostor_.weights)) == (1, 2)
    fused = rule.decision_function(NEAR)
    assert np.array_equal(RobustGMM().fit(features[order], Y[order]).decision_function(NEAR), fused)
    rescaled = RobustGMM().fit(features * [1e-6, 1e6], Y).decision_function(NEAR * [1e-6, 1e6])
    assert rescaled == pytest.approx(fused)


@pytest.mark.parametrize("clients", [50, 250])
def test_it_stays_near_the_best_rule_with_74_experts_and_500_rows(clients):
    generator = np.random.default_rng(2)
    y = np.append(np.arange(500) < clients, np.arange(4000) < 2000)
    scores = generator.normal(size=(len(y), 74)) + 0.3 * generator.normal(size=(len(y), 1))
    scores += 1.2 * y[:, None]
    fused = RobustGMM().fit(scores[:500], y[:500]).decision_function(scores[500:])
    best, held_out = scores[500:].mean(axis=1), y[500:]  # by symmetry, the mean is the best rule
    assert sf.eer(fused[held_out], fused[~held_out]) < 2 * sf.eer(best[held_out], best[~held_out])
    assert sf.cllr(fused[held_out], fused[~held_out]) < 0.35


def test_constant_and_copied_experts_do_no_harm():
    def padded(rows):
        return np.column_stack([rows, rows[:, 0], np.full(len(rows), 0.1)])

    fused, plain = (RobustGMM().fit(x, Y).decision_function(x) for x in (padded(X), X))
    assert sf.eer(fused[Y], fused[~Y]) == pytest.approx(sf.eer(plain[Y], plain[~Y]), abs=0.01)


def test_a_class_without_a_complete_access_is_refused():
    with pytest.raises(ValueError, match="every score"):
        RobustGMM().fit([[1, np.nan], [0, 0]], [1, 0])


def gar(system, split):
    fused = sf.system(system).fit(split.development).decision_function(split.evaluation)
    assert np.abs(fused).max() < 1e6  # nothing was rejected for lack of a score
    return 1 - sf.frr_at_far(*sf.by_class(split.evaluation, fused), 1e-4)


@pytest.mark.real
@pytest.mark.slow
def test_a_failure_code_that_development_never_saw_does_not_fool_it():
    split = halves(bssr1.scores(failure_as_score=True), 1)
    assert split.evaluation["face-C"].min() == -1 < split.development["face-C"].min()
    assert gar("orig-rgmm", split) > 0.95


@pytest.mark.real
@pytest.mark.slow
def test_recommended_scores_every_bssr1_access_and_accepts_98_in_100_held_out_people():
    sides = halves(bssr1.scores())  # each half is held out in turn
    assert np.mean([gar("recommended", sf.Split(*two)) for two in (sides, sides[::-1])]) >= 0.98
