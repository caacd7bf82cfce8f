"""A user's script, for `test_packaging.py` to give to mypy."""

from pathlib import Path
from typing import Any, assert_type

from numpy.typing import NDArray

import nn
import viz
from autograd import Tensor, Value, explain

X, y = nn.datasets.moons()
assert_type(X, NDArray[Any])

model = nn.MLP(2, [4, 1])
assert_type(model.layers[0].neurons[0].w[0], Value)
assert_type(model.predict(X), NDArray[Any])
assert_type(model([1.0, 2.0]), Any)  # a Value or a list of them, as the last layer's width has it
assert_type(nn.Linear(2, 1).weight, Tensor)
assert_type(nn.fit(model, X, y).loss, list[float])
assert_type(nn.restarts(model, X, y).best_run, int)
assert_type(nn.Perceptron(2).fit(X, y).converged, bool)

assert_type(nn.save(model, "model"), Path)
assert_type(nn.load("model"), nn.Module)
assert_type(nn.load("model", into=model), nn.MLP)
assert_type(nn.load_optimizer("model", model), nn.Optimizer)

classifier = nn.estimators.MLPClassifier((8,), max_iter=5).fit(X, y)
assert_type(classifier.model_, nn.Sequential)
assert_type(classifier.predict_proba(X), NDArray[Any])

L = (Value(2.0) * 3).tanh()
assert_type(explain(L).latex(), str)
assert_type(viz.draw(L).save("graph.svg"), Path)
assert_type(viz.backprop(L), viz.Walkthrough)
assert_type(viz.boundary(model, X, y).save("boundary.png"), Path)

# Mistakes are caught: in strict mode, an `ignore` that hides nothing is an error.
nn.fit(model, X, y, epochs="ten")  # type: ignore[arg-type]
nn.estimators.MLPRegressor(alpha="small")  # type: ignore[arg-type]
nn.nonsense()  # type: ignore[attr-defined]
