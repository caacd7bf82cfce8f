"""scikit-learn estimators that train with `nn.fit`. They take scikit-learn's own settings."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError("nn.estimators needs scikit-learn: pip install scikit-learn.")

from nn.estimators.tasks import MLPClassifier, MLPRegressor

__all__ = ["MLPClassifier", "MLPRegressor"]
