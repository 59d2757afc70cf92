"""The fast ways of matching give what the plain ways do."""

import numpy as np
import pytest

from digitize.classifiers import Eigenspace, HogKNN, HogSVM
from digitize.classifiers.neighbours import Neighbours


def shapes(seed, classes, each):
    """Noisy copies of one random shape for each class."""
    ideals = np.kron(np.random.default_rng(0).random((classes, 8, 8)) > 0.6, np.ones((4, 4)))
    noise = np.random.default_rng(seed).random((classes * each, 32, 32))
    images = 180 * ideals.repeat(each, axis=0) + 70 * noise
    return images.astype(np.uint8), np.arange(classes).repeat(each)


@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize("counts", [(1, 1), (1, 3, 2), (40, 33, 1, 200), (1, 1, 1, 70)])
def test_classes_of_any_sizes_give_their_nearest_points(counts, count):
    rng, counts = np.random.default_rng(0), np.array(counts)
    points, rows = rng.integers(0, 3, (counts.sum(), 4)).astype("f4"), rng.random((200, 4), "f4")
    apart = np.split(np.square(rows[:, None] - points).sum(axis=2), counts.cumsum()[:-1], axis=1)
    plain = np.column_stack([np.sort(own)[:, :count].mean(axis=1) for own in apart])
    assert Neighbours(points, counts).distances(rows, count) == pytest.approx(plain, abs=1e-4)


@pytest.mark.parametrize("classes", [2, 20])
def test_a_glance_finds_the_class_that_all_the_machines_do(classes):
    svm, (images, _) = HogSVM().fit(*shapes(1, classes, 4)), shapes(2, classes, 2)
    assert (svm.glance(images).argmax(axis=1) == svm.match(images)[0].argmax(axis=1)).all()


@pytest.mark.parametrize("classifier", [HogSVM(), HogKNN(), Eigenspace(angles=1), Eigenspace()])
def test_a_second_fit_forgets_the_first(classifier):
    for classes in (3, 5):
        assert classifier.fit(*shapes(1, classes, 4)).score(*shapes(2, classes, 2)) == 1
