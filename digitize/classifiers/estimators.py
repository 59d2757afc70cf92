"""Each method with scikit-learn's protocol added, for its pipelines and searches."""

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from digitize.arrays import Array
from digitize.classifiers import eigenspace, gridnet, hand, periodic, shallow, svm
from digitize.classifiers.base import GlyphClassifier, Images


class Estimator(ClassifierMixin, BaseEstimator, GlyphClassifier):
    def match(self, X: Images) -> tuple[Array, Array]:
        check_is_fitted(self)
        return super().match(X)


class HogSVM(Estimator, svm.HogSVM):
    __doc__ = svm.HogSVM.__doc__


class HogKNN(Estimator, shallow.HogKNN):
    __doc__ = shallow.HogKNN.__doc__


class HogMLP(Estimator, shallow.HogMLP):
    __doc__ = shallow.HogMLP.__doc__


class HogHand(Estimator, hand.HogHand):
    __doc__ = hand.HogHand.__doc__


class GridNet(Estimator, gridnet.GridNet):
    __doc__ = gridnet.GridNet.__doc__


class Laplacian(Estimator, shallow.Laplacian):
    __doc__ = shallow.Laplacian.__doc__


class Eigenspace(Estimator, eigenspace.Eigenspace):
    __doc__ = eigenspace.Eigenspace.__doc__


class PeriodicEigenspace(Estimator, periodic.PeriodicEigenspace):
    __doc__ = periodic.PeriodicEigenspace.__doc__


METHODS: dict[str, type[Estimator]] = {kind.method: kind for kind in Estimator.__subclasses__()}
