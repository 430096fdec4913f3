"""Cllr and its minimum against llreval, and the Bayes threshold against true LLRs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llreval.quick_eval import tarnon_2_eer_cllr_mincllr

import scorefusion as sf
from scorefusion.scores.calibration import bayes_threshold, cllr, min_cllr

tied = st.lists(st.integers(-6, 6).map(float), min_size=1, max_size=25).map(np.array)


@pytest.mark.parametrize("decimals", [0, 1, 12])
@pytest.mark.parametrize("gap", [-1, 0.5, 3, 30])
def test_both_costs_agree_with_llreval(gap, decimals):
    rng = np.random.default_rng(0)
    client, impostor = rng.normal(gap, 2, 300), rng.standard_t(3, 5000)
    client, impostor = client.round(decimals), impostor.round(decimals)
    _, actual, least = tarnon_2_eer_cllr_mincllr(client, impostor)
    assert cllr(client, impostor) == pytest.approx(actual, abs=1e-9)
    assert min_cllr(client, impostor) == pytest.approx(least, abs=1e-9)


@given(tied, tied)
def test_the_minimum_is_a_floor_that_depends_on_order_alone(client, impostor):
    least = min_cllr(client, impostor)
    assert 0 <= least <= min(cllr(client, impostor), 1) + 1e-12
    assert min_cllr(np.exp(client), np.exp(impostor)) == pytest.approx(least)


def test_a_confident_mistake_does_not_overflow():
    assert cllr([-1e4], [-1e4]) == pytest.approx(1e4 / np.log(4))


@pytest.mark.parametrize("cost", [cllr, min_cllr])
def test_bad_scores_are_named(cost):
    with pytest.raises(ValueError, match="no client"):
        cost([], [1])
    with pytest.raises(ValueError, match="1 NaN"):
        cost([1, np.nan], [1])


def test_on_plenty_of_true_llrs_the_search_finds_the_bayes_threshold():
    client, impostor = np.random.default_rng(0).normal([[2], [-2]], 2, (2, 400_000))
    alphas = [0.1, 0.5, 0.8]
    searched = sf.wer_threshold(client, impostor, alphas)
    assert bayes_threshold(client, impostor, alphas) == pytest.approx(searched, abs=0.1)
    assert bayes_threshold(client, impostor, 0.8) == pytest.approx(np.log(4))
    with pytest.raises(ValueError, match="alpha must lie"):
        bayes_threshold(client, impostor, 2)
