"""Features, rules and systems are real scikit-learn estimators. All scores are simulated."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import scorefusion as sf
from scorefusion import features, rules
from scorefusion.datasets.simulator import Population
from scorefusion.rules.recommended import Quality
from scorefusion.scores.table import ID_COLUMNS

PAIR = ["DCTs-GMM", "SSC-GMM"]
TABLE = Population(20).draw(4, 6, 2)[ID_COLUMNS + PAIR]

NO_LABELS = "its labels are 1 and 2, words or many classes, which do not say who is the client"
NOISE = "on its random labels clients score below impostors, which F-Norm refuses"
OWN_THRESHOLD = "predict cuts at the development threshold, not at zero"
COLUMN = "a column of labels is read without scikit-learn's warning"
NO_COHORT = "a plain array names no probes, so there is no cohort"
FOR_FEATURES = dict.fromkeys(["estimators_dtypes", "fit2d_1feature"], NO_LABELS)
FOR_FUSION = FOR_FEATURES | {"supervised_y_2d": COLUMN}
FOR_FUSION |= dict.fromkeys(
    [
        "classifier_data_not_an_array",
        "classifiers_classes",
        "classifiers_regression_target",
        "classifier_not_supporting_multiclass",
    ],
    NO_LABELS,
)
FOR_FNORM = FOR_FEATURES | dict.fromkeys(
    [
        "fit_score_takes_y",
        "estimators_overwrite_params",
        "estimators_fit_returns_self",
        "dtype_object",
        "readonly_memmap_input",
        "n_features_in_after_fitting",
        "positive_only_tag_during_fit",
        "fit_idempotent",
        "fit_check_is_fitted",
        "n_features_in",
    ],
    NOISE,
)
FOR_COHORTS = FOR_FEATURES | dict.fromkeys(
    [
        "fit_score_takes_y",
        "dtype_object",
        "pipeline_consistency",
        "estimators_pickle",
        "f_contiguous_array_estimator",
        "transformer_data_not_an_array",
        "transformer_general",
        "transformer_preserve_dtypes",
        "methods_sample_order_invariance",
        "methods_subset_invariance",
        "dict_unchanged",
        "fit_idempotent",
    ],
    NO_COHORT,
)
BASES = {"PerExpert", "ClientSource", "Rule"}
ARGUMENTS = {"InverseTanh": [["x0"]], "GMM": [1]}


def every(module):
    kinds = [getattr(module, name) for name in vars(module) if name not in BASES]
    kinds = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseEstimator)]
    return [kind(*ARGUMENTS.get(kind.__name__, [])) for kind in kinds]


def expected_failures(estimator):
    if isinstance(estimator, sf.Fusion):
        is_searched = estimator.threshold is sf.wer_threshold
        return FOR_FUSION | ({"classifiers_train": OWN_THRESHOLD} if is_searched else {})
    special = {"FNorm": FOR_FNORM, "TNorm": FOR_COHORTS, "SNorm": FOR_COHORTS}
    return special.get(
        type(estimator).__name__, FOR_FEATURES if isinstance(estimator, sf.PerExpert) else {}
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [*every(features), *every(rules), sf.system("orig-margin-fisher"), sf.system("recommended")],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.slow
def test_scikit_learns_checks_fail_exactly_as_listed(estimator):
    outcomes = check_estimator(estimator, on_fail=None, on_skip=None)
    failed = {
        o["check_name"].removeprefix("check_"): o["exception"]
        for o in outcomes
        if o["status"] == "failed"
    }
    assert len(outcomes) > 40
    assert failed.keys() == expected_failures(estimator).keys(), failed


@pytest.mark.parametrize("name", ["orig-margin-mean", "orig-svm", "recommended"])
def test_an_array_gives_what_its_table_gives(name):
    bare, labels = TABLE[PAIR], TABLE["is_client"]
    from_table, from_array = (
        sf.system(name).fit(bare, labels),
        sf.system(name).fit(bare.to_numpy(), labels),
    )
    for fusion, X in [
        (from_array, bare.to_numpy()),
        (from_array, bare),
        (from_table, bare.to_numpy()),
    ]:
        np.testing.assert_allclose(fusion.decision_function(X), from_table.decision_function(bare))


@pytest.mark.parametrize("labels", [(1, -1), ("target", "nontarget"), (1, 0)])
@pytest.mark.parametrize("estimator", [sf.system("orig-mean"), rules.Fisher()])
def test_accuracy_and_predictions_in_the_users_labels(estimator, labels):
    X, y = [[4.0], [3.0], [-3.0], [-4.0]], np.repeat(labels, 2)
    assert estimator.fit(X, y).predict(X).tolist() == y.tolist()
    assert estimator.score(X, y[[0, 1, 1, 2]]) == 0.75


def test_a_nested_parameter_is_searched():
    fusion, grid = (
        sf.system("orig-F-mean"),
        {"sources__fnorm__beta": [0.3, 0.6], "scaling__scale__zero": ["mean"]},
    )
    shuffled = TABLE.sample(frac=1, random_state=0)
    search = GridSearchCV(fusion, grid, scoring="roc_auc", cv=2).fit(
        shuffled, shuffled["is_client"]
    )
    assert search.best_score_ > 0.95
    assert search.best_estimator_.sources_[1].beta == search.best_params_["sources__fnorm__beta"]
    assert fusion.sources[1].beta is None
    assert cross_val_score(fusion, shuffled, cv=2).min() > 0.9
    with pytest.raises(ValueError, match="the sources are .'original', 'fnorm'."):
        fusion.set_params(sources__znorm__beta=1)


def test_pki_is_a_union_of_transformers_in_front_of_a_classifier():
    sources = [sf.Original(), sf.FNorm(cross_fit=True), sf.Margin()]
    pipeline = make_pipeline(sf.Scale(), make_union(*sources), rules.Fisher()).fit(
        TABLE, TABLE["is_client"]
    )
    fusion = sf.Fusion(sources, rules.Fisher()).fit(TABLE)
    np.testing.assert_allclose(pipeline.decision_function(TABLE), fusion.decision_function(TABLE))


def test_a_plain_transformer_sees_only_scores():
    fusion = sf.Fusion([StandardScaler()], LogisticRegression(), scaling=[StandardScaler()]).fit(
        TABLE
    )
    assert fusion.features(TABLE).shape == (len(TABLE), 2)


def test_a_series_from_apply_is_taken_by_position():
    class AsSeries(sf.PerExpert):
        def apply(self, learned, y, claimed):
            return pd.Series(y)

    fold = sf.folds(TABLE)[1].evaluation
    assert AsSeries().fit_transform(fold).equals(fold)


PROBED = TABLE.assign(**{"info:probe": TABLE.index % 9, "quality:SSC-GMM": TABLE.index % 7})


@pytest.mark.parametrize("labels", [None, TABLE["is_client"]], ids=["own labels", "labels apart"])
@pytest.mark.parametrize("transformer", [*every(features), Quality()], ids=repr)
def test_both_ways_to_transform_give_the_named_columns(transformer, labels):
    at_once = clone(transformer).set_output(transform="pandas").fit_transform(PROBED, labels)
    fitted = clone(transformer).fit(PROBED, labels)
    later = fitted.transform(PROBED)
    assert list(later) == list(at_once) == fitted.get_feature_names_out().tolist()
    assert later.index.equals(at_once.index)
    assert ("is_client" in later) == (labels is None)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("transformer", [sf.Scale(), sf.Margin(), features.ZNorm()], ids=repr)
def test_an_array_becomes_a_named_table_on_request(transformer):
    X, y = TABLE[PAIR].to_numpy(), TABLE["is_client"]
    plain = clone(transformer).fit(X, y)
    assert plain.get_feature_names_out().tolist() == ["x0", "x1"]
    assert plain.get_feature_names_out(PAIR).tolist() == PAIR
    expected = pd.DataFrame(plain.transform(X), columns=["x0", "x1"])
    asked = clone(clone(transformer).set_output(transform="pandas"))
    pd.testing.assert_frame_equal(asked.fit(X, y).transform(X), expected)
    with config_context(transform_output="pandas"):
        pd.testing.assert_frame_equal(plain.transform(X), expected)


def test_a_pipeline_names_its_features_and_works_with_pandas_output():
    union = make_union(sf.Original(), sf.FNorm())
    plain = make_pipeline(sf.Scale(), union, StandardScaler(), LogisticRegression())
    named = clone(plain).set_output(transform="pandas")
    for pipeline in (plain, named):
        pipeline.fit(TABLE, TABLE["is_client"])
    names = [f"{source}__{expert}" for source in ("original", "fnorm") for expert in PAIR]
    assert plain[:-1].get_feature_names_out().tolist() == list(named[:-1].transform(TABLE)) == names
    np.testing.assert_allclose(named.decision_function(TABLE), plain.decision_function(TABLE))


def test_a_method_that_a_mixin_writes_is_not_bypassed():
    class Doubling:
        def transform(self, table):
            return 2 * table[PAIR]

    class Doubled(Doubling, sf.Original):
        pass

    fusion = sf.Fusion([Doubled()], rules.Mean(), scaling=[]).fit(TABLE)
    np.testing.assert_allclose(fusion.features(TABLE), 2 * TABLE[PAIR])
