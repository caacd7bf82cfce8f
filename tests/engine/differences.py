"""Central differences: the engine's derivatives are tested against these."""

import numpy as np


def differences(f, arrays, position, step=1e-6):
    """The derivative of `f(*arrays)` in one argument: the result's axes, then the argument's."""
    x = np.asarray(arrays[position], float)
    found = np.zeros(np.shape(f(*arrays)) + x.shape)
    for place in np.ndindex(x.shape):
        nudge = np.zeros(x.shape)
        nudge[place] = step
        above, below = (
            f(*arrays[:position], np.asarray(moved), *arrays[position + 1 :])
            for moved in (x + nudge, x - nudge)
        )
        found[(..., *place)] = (above - below) / (2 * step)
    return found


def weights_like(x, seed=1):
    """Uneven weights. A plain sum would hide a gradient that went to the wrong entry."""
    return np.random.default_rng(seed).uniform(0.5, 1.5, np.shape(x))
