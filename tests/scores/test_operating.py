"""Operating points: by hand, and against independent implementations on scores with ties."""

import numpy as np
import pytest
from llreval.cllr import cllr as their_cllr
from llreval.quick_eval import tarnon_2_eer_cllr_mincllr
from sklearn.metrics import roc_curve, top_k_accuracy_score

import scorefusion as sf

seeds = pytest.mark.parametrize("seed", range(15))


def tied(seed, *means):
    rng = np.random.default_rng(seed)
    return [rng.normal(mean, 2, rng.integers(20, 200)).round(seed % 2) + 0.01 for mean in means]


def roc(client, impostor):
    labels = np.arange(len(client) + len(impostor)) < len(client)
    far, accepted, _ = roc_curve(labels, np.append(client, impostor), drop_intermediate=False)
    return far, 1 - accepted


@pytest.mark.parametrize(
    ("far", "frr", "threshold"), [(0.1, 0.4, 18.25), (0.05, 0.6, 19.5), (0.07, 0.6, 19.5)]
)
def test_frr_at_far_by_hand(far, frr, threshold):
    scores = [9.5, 17.5, 18.5, 20.5, 30], range(1, 21)
    assert (sf.frr_at_far(*scores, far), sf.threshold_at_far(*scores, far)) == (frr, threshold)


def test_the_ends_rounding_and_too_few_impostors():
    assert sf.far_frr([50.5], range(100), sf.threshold_at_far([50.5], range(100), 0.29))[0] == 0.29
    assert sf.frr_at_far([1, 5], [2, 3], 1) == 0 and sf.frr_at_far([1, 5], [2, 3], 0) == 0.5
    with pytest.warns(UserWarning, match="20 impostor scores are too few.*1,000"):
        assert sf.frr_at_far([9.5, 30], range(20), 0.001) == 0.5
    with pytest.raises(ValueError, match="fraction"):
        sf.frr_at_far([1], [0], 5)


@pytest.mark.parametrize(("p_target", "cost"), [(0.05, 0.44), (0.01, 0.75)])
def test_min_dcf_by_hand(p_target, cost):
    assert sf.min_dcf([50.5, 99.3, 99.6, 120], range(1, 101), p_target) == pytest.approx(cost)


def test_infinite_llrs():
    assert sf.cllr([np.inf, 0], [-np.inf, 0]) == 0.5 and sf.cllr([-np.inf, 9], [0]) == np.inf
    assert sf.eer([np.inf], [-np.inf]) == sf.min_dcf([np.inf], [-np.inf], 0.1) == 0
    assert sf.far_frr([-np.inf, np.inf], [np.inf], -np.inf) == (1, 0.5)
    assert sf.min_dcf([np.inf], [np.inf], 0.1) == sf.act_dcf([-np.inf], [-np.inf], 0.1) == 1


@seeds
def test_against_scikit_learn_and_llreval(seed):
    client, impostor = tied(seed, 2, -2)
    far, frr = roc(client, impostor)
    for wanted in (0.05, 0.1, 0.5):
        assert sf.frr_at_far(client, impostor, wanted) == pytest.approx(frr[far <= wanted].min())
    for p, miss, accept in [(0.01, 10, 1), (0.5, 1, 1), (0.9, 1, 2)]:
        weights = np.array([accept * (1 - p), miss * p]) / min(accept * (1 - p), miss * p)
        assert sf.min_dcf(client, impostor, p, miss, accept) == pytest.approx(
            (weights @ [far, frr]).min()
        )
        odds = p * miss / ((1 - p) * accept)
        rates = np.mean(np.exp(impostor) * odds > 1), np.mean(np.exp(client) * odds <= 1)
        assert sf.act_dcf(client, impostor, p, miss, accept) == pytest.approx(weights @ rates)
    assert sf.cllr(client, impostor) == pytest.approx(their_cllr(client, impostor))
    assert sf.min_cllr(client, impostor) == pytest.approx(
        tarnon_2_eer_cllr_mincllr(client, impostor)[2]
    )


@seeds
def test_min_adcf_against_every_threshold(seed):
    client, impostor, attack = tied(seed, 2, -2, 0)
    costs = [
        0.9405 * np.mean(client <= t) + 0.095 * np.mean(impostor > t) + 0.5 * np.mean(attack > t)
        for t in np.concatenate([[-99], client, impostor, attack])
    ]
    assert sf.min_adcf(client, impostor, attack) == pytest.approx(min(costs) / 0.595)


@seeds
def test_cmc_against_top_k_accuracy(seed):
    scores = (np.random.default_rng(seed).normal(size=(30, 8)) + np.eye(8)[0]).round(1)
    probe, gallery = np.indices(scores.shape).reshape(2, -1)
    # scikit-learn ranks the first of equal columns last, and the mates are in the first.
    theirs = [top_k_accuracy_score([0] * 30, scores, k=k, labels=range(8)) for k in range(1, 8)]
    assert sf.cmc(scores, gallery == 0, probe).tolist() == pytest.approx([*theirs, 1])
