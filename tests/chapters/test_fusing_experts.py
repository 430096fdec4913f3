"""Chapter 3's figures and exercises, on cases worked by hand."""

import numpy as np
import pytest

import scorefusion as sf
from chapters import fusing_experts
from scorefusion.course import start
from scorefusion.rules import GMM, SVM, Mean, Rule

PAIR = ["face", "voice"]


def table(is_client, face, voice):
    return sf.score_table(None, None, is_client, {"face": face, "voice": voice})


# Both experts have threshold 0 and the same spread, so the mean accepts where face + voice > 0.
SPLIT = sf.Split(
    table([1, 1, 0, 0], [1, 7, -1, -7], [7, 1, -7, -1]),
    table([1, 1, 0, 0, 0, 0], [10, -10, 15, -5, -5, -10], [5, 5, -10, -5, 0, -10]),
)


def test_each_judge_circles_its_own_errors():
    figure = fusing_experts.three_judges(table([1, 0, 1], [-1, -2, 1], [2, 1, 1]))
    assert [ax.lines[2].get_xydata().tolist() for ax in figure.axes] == [[[-1, 2]], [[-2, 1]], []]


def test_the_means_boundary_and_its_errors_on_unseen_accesses():
    live = fusing_experts.rules_on_pairs({"Mean": sf.system("orig-mean")}, SPLIT, [PAIR], "")
    (ax,) = live.figure.axes
    assert ax.get_title("left") == "Mean: FAR 25.0%, FRR 50.0%"
    tinted, outline = (contours.get_paths()[0] for contours in ax.collections)
    np.testing.assert_allclose(outline.vertices.sum(axis=1), 0, atol=1e-9)
    assert tinted.contains_point((1, 0.5)) and not tinted.contains_point((-1, -1))


@pytest.mark.slow
def test_the_live_boundary_at_its_extremes(course, move_to_extremes):
    rules = {"Mean": Mean(), "GMM": GMM(2)}
    systems = {name: sf.Fusion([sf.Original()], rule) for name, rule in rules.items()}
    pairs = [["DCTs-MLP", "PAC-GMM"], ["FH-MLP", "SSC-GMM"]]
    move_to_extremes(fusing_experts.rules_on_pairs(systems, course.split, pairs, course.label))


def test_tied_weights_are_averaged():
    # The client at (4, 1) passes the impostor at (0, 2) once w is above 1/5.
    client, impostor = np.array([[4, 1], [3, 2]]), np.array([[0, 2], [1, -1]])
    assert fusing_experts.best_weight(client, impostor, np.array([0, 0.125, 0.5, 1])) == 0.75


def test_warks_scheme_by_hand():
    # Fixed weights 2/3 and 1/3, qualities 8 and 4, working weights 0.8 and 0.2.
    client, impostor = np.array([[1, 0], [3, 4]]), np.array([[-1, 0], [-3, -4]])
    assert fusing_experts.wark(client, impostor, np.array([[-1, 2]])) == pytest.approx([-0.4])


@pytest.mark.real
@pytest.mark.slow
def test_what_the_worked_solutions_say_of_the_real_scores():
    class Search(Rule):
        def learn(self, X, is_client):
            candidates = np.linspace(0, 1, 11)
            self.weight_ = fusing_experts.best_weight(X[is_client], X[~is_client], candidates)

        def decision_function(self, X):
            return X @ [self.weight_, 1 - self.weight_]

    class Wark(Rule):
        def learn(self, X, is_client):
            self.classes_seen_ = X[is_client], X[~is_client]

        def decision_function(self, X):
            return fusing_experts.wark(*self.classes_seen_, X)

    class FixedWeights(Wark):
        def decision_function(self, X):
            zeta = np.sqrt(sum(rows.var(axis=0) / len(rows) for rows in self.classes_seen_))
            return X @ zeta[::-1] / zeta.sum()

    rules = {
        "mean": Mean(),
        "svm": SVM(),
        "search": Search(),
        "wark": Wark(),
        "fixed": FixedWeights(),
    }
    systems = {name: sf.Fusion([sf.Original()], rule) for name, rule in rules.items()}
    errors = sf.run(start(fusing_experts).benchmark, systems, cache=False).averages().T
    assert (errors["search"] < 0.85 * errors["mean"]).all()
    np.testing.assert_allclose(errors["search"], errors["svm"], rtol=0.05)
    assert errors["wark"]["hter"] == pytest.approx(errors["mean"]["hter"], rel=0.01)
    assert errors["fixed"]["hter"] < 0.95 * errors["mean"]["hter"]
