"""Intervals for plain arrays, and the warnings of every kind of interval."""

import warnings

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from scorefusion.evaluation import (
    IntervalWarning,
    bootstrap_headline,
    bootstrap_interval,
    interval,
    paired_interval,
)
from scorefusion.scores.calibration import bayes_threshold


def trials(clients=100, impostors=15, gap=2.0, seed=0):
    """Scores, labels and ids, with an effect of each person."""
    rng = np.random.default_rng(seed)
    others = range(clients, clients + impostors)
    claimed, true = np.array([(j, k) for j in range(clients) for k in (j, j, j, *others)]).T
    person = rng.normal(size=clients + impostors)
    scores = (person[claimed] + person[true]) / 2 + rng.normal(size=len(true))
    return scores + gap * (claimed == true), claimed == true, claimed, true


def means(client, impostor):
    return client.mean(), impostor.mean()


def test_the_limits_are_those_of_a_plain_loop():
    scores, is_client, claimed, true = trials()
    rng, grid, drawn = np.random.default_rng(1), scores.reshape(100, -1), []
    for _ in range(2000):
        rows = grid[rng.integers(100, size=100)]
        drawn.append(means(rows[:, :3], rows[:, 3 + rng.integers(15, size=15)]))
    found = interval(means, scores, is_client, claimed, true, 0.9, replicates=2000)
    np.testing.assert_allclose(found.estimate, means(scores[is_client], scores[~is_client]))
    np.testing.assert_allclose(found[1:], np.quantile(drawn, [0.05, 0.95], axis=0), atol=0.03)


def test_without_ids_a_mean_gets_the_textbook_interval():
    scores, is_client, *_ = trials(clients=200)
    with pytest.warns(IntervalWarning, match="lack claimed_id and true_id"):
        _, low, high = interval(means, scores, is_client, replicates=1500)
    expected = [1.96 * scores[k].std() / np.sqrt(k.sum()) for k in (is_client, ~is_client)]
    np.testing.assert_allclose((high - low) / 2, expected, rtol=0.1)


def test_two_systems_get_the_same_draw():
    scores, *ids = trials()
    found = paired_interval(lambda client, impostor: client.mean(), scores + 1, scores, *ids)
    assert found == pytest.approx((1, 1, 1))


def test_containers_and_spellings_do_not_matter():
    scores, is_client, claimed, true = trials()
    expected = interval(sf.eer, scores, is_client, claimed, true, replicates=40)
    words = np.where(is_client, "target", "nontarget").tolist()
    backwards = pd.Series(scores, index=np.arange(len(scores))[::-1])
    ids = pd.Series(claimed.astype(str)).astype("category"), true.astype(float).tolist()
    assert interval(sf.eer, backwards, words, *ids, replicates=40) == expected
    longer = [np.append(column, column[0]) for column in (is_client, claimed, true)]
    masked = np.ma.masked_less(np.append(scores, -99), -50)
    assert interval(sf.eer, masked, *longer, replicates=40) == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scores": [1.0, 2]}, "scores has shape"),
        ({"true_id": ["a"]}, "true_id has shape"),
        ({"scores": [1, np.nan, 3]}, "NaN"),
        ({"is_client": [1, 1, 1]}, "no impostor scores"),
        ({"is_client": [1, 2, 0]}, "not a label"),
        ({"confidence": 95}, "fraction"),
        ({"replicates": 1}, "at least 2"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        interval(sf.eer, **{"scores": [3, 1, 2], "is_client": [1, 0, 0]} | change)


def said(function, *arguments, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        function(*arguments, replicates=10, **options)
    assert all(w.category is IntervalWarning and w.filename == __file__ for w in caught)
    return " ".join(str(w.message) for w in caught)


def fitted(development, evaluation, **options):
    tables = [sf.score_table(c, t, k, {"y": y}) for y, k, c, t in (development, evaluation)]
    systems = dict.fromkeys("ab", sf.system("orig-logistic").set_params(**options))
    benchmark = sf.Benchmark("Invented", [sf.Task("y", ["y"], [sf.Split(*tables)])])
    return sf.run(benchmark, systems, [0.5], n_jobs=1, cache=False)


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        (trials(), ""),
        ((*trials()[:2], None, None), "lack claimed_id and true_id"),
        ((*trials()[:3], None), "lack true_id"),
        ((*trials()[:2], None, trials()[3]), "lack claimed_id,"),
        (trials(impostors=2), "only 2 impostors"),
        (trials(clients=20), "only 20 clients"),
        (trials(gap=6), "false rejection"),
    ],
)
def test_each_known_failure_warns_for_arrays_and_for_results(arrays, words):
    results = fitted(trials(seed=1), arrays)
    for text in [
        said(interval, sf.eer, *arrays),
        said(bootstrap_interval, results, "a"),
        said(bootstrap_interval, results, "a"),  # from memory, this time
        said(bootstrap_headline, results, "a", "b", thresholds=True),
    ]:
        assert words in text and bool(words) == bool(text)


def test_few_development_people_matter_once_they_are_drawn():
    results = fitted(trials(impostors=3), trials())
    assert not said(bootstrap_interval, results, "a")
    assert "3 development impostors" in said(bootstrap_interval, results, "a", thresholds=True)


def test_a_comparison_warns_of_searched_thresholds_until_the_caller_chooses():
    results = fitted(trials(seed=1), trials())
    assert "thresholds=True" in said(sf.bootstrap_test, results, "a", "b")
    assert "thresholds=True" in said(bootstrap_headline, results, "a", "b")
    assert not said(sf.bootstrap_test, results, "a", "b", thresholds=True)
    fixed = said(sf.bootstrap_test, results, "a", "b", thresholds=False)
    assert "disagree on only 0" in fixed and "thresholds" not in fixed
    results = fitted(trials(seed=1), trials(), threshold=bayes_threshold)
    assert "thresholds" not in said(sf.bootstrap_test, results, "a", "b")


def test_thresholds_that_cannot_be_searched_again_warn_for_the_hter_alone():
    results = fitted(trials(seed=1), trials(), threshold=bayes_threshold)
    assert "from a formula" in said(bootstrap_headline, results, "a", thresholds=True)
    assert not said(bootstrap_headline, results, "a", thresholds=True, measure="wer")
