"""`nn.estimators` beside scikit-learn's MLPs, at equal settings, on its bundled data.

Both run the same number of epochs on standardised data. A first fit is timed in a fresh process,
after the imports, so it includes loading the compiler and compiling. Later fits are what a
cross-validation or a search is made of.
"""

import subprocess
import sys
import time
import warnings
from functools import partial
from importlib import import_module

from harness import Contender, Table, main
from sklearn import datasets
from sklearn.model_selection import KFold, cross_val_score
from sklearn.preprocessing import scale

LIBRARIES = {
    "chalkgrad": ("nn.estimators", {}),
    "chalkgrad, compile=True": ("nn.estimators", {"compile": True}),
    "scikit-learn": ("sklearn.neural_network", {}),
}
SETTINGS = {
    "defaults": {},
    "32 units, batch 32": {"hidden_layer_sizes": (32,), "batch_size": 32},
}
CASES = {
    f"{data}, {settings}": {"data": data, "settings": settings}
    for settings in SETTINGS
    for data in ("digits", "breast_cancer", "diabetes")
}


def problem(library, data, settings):
    warnings.simplefilter("ignore")  # both warn that they used all their epochs
    X, y = getattr(datasets, f"load_{data}")(return_X_y=True)
    name, y = ("MLPRegressor", scale(y)) if data == "diabetes" else ("MLPClassifier", y)
    module, own = LIBRARIES[library]
    kind = getattr(import_module(module), name)
    return kind(n_iter_no_change=200, random_state=0, **SETTINGS[settings], **own), scale(X), y


def later_fit(library, data, settings):
    estimator, X, y = problem(library, data, settings)
    return lambda: estimator.fit(X, y).n_iter_


def first_fit(library, data, settings):
    command = [sys.executable, __file__, "--first", library, data, settings]
    return lambda clock=time.perf_counter: float(
        subprocess.check_output([*command, clock.__name__])
    )


def score(library, data, settings):
    folds = KFold(5, shuffle=True, random_state=0)
    found = cross_val_score(*problem(library, data, settings), cv=folds).mean()
    return lambda clock=None: found


def table(title, prepare, **options):
    contenders = [Contender(name, partial(prepare, name)) for name in LIBRARIES]
    return Table(title, CASES, contenders, **options)


if sys.argv[1:2] == ["--first"]:
    fit, clock = later_fit(*sys.argv[2:5]), getattr(time, sys.argv[5])
    start = clock()
    fit()
    print(clock() - start)
elif __name__ == "__main__":
    as_reported = {"tolerance": None, "measure": lambda run, clock: run(clock)}
    main(
        table("First fit", first_fit, **as_reported),
        table("Later fits", later_fit),
        table("Accuracy or R², 5 folds", score, show="{:.3f}".format, **as_reported),
    )
