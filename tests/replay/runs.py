"""Short training runs, and a reader of what their pages hold."""

import base64
import json
import re
import zlib

import numpy as np

import nn


def trained(model, X, y, method=nn.fit, **options):
    """The arguments of `viz.replay`."""
    if method is nn.fit:
        options = {"epochs": 12, "lr": 0.1, **options}
    return model, X, y, method(model, X, y, snapshots=True, seed=0, **options)


def moons(**options):
    model, data = nn.MLP(2, [3, 1], "tanh", seed=0), nn.datasets.moons(40, seed=0)
    return trained(model, *data, loss="binary_cross_entropy", **options)


def read(replay):
    """The page's data. Each frame gets its maps and tiles, as [k, y, x] from −1 to 1."""
    data = json.loads(re.search(r'application/json">(.*?)</script>', replay.html, re.S)[1])
    differences = np.frombuffer(zlib.decompress(base64.b64decode(data["bytes"])), np.uint8)
    numbers = np.cumsum(differences, dtype=np.uint8).reshape(len(data["frames"]), -1) / 127 - 1
    for frame, row in zip(data["frames"], numbers, strict=True):
        maps, tiles = np.split(row, [data["channels"] * data["side"] ** data["inputs"]])
        frame["maps"], frame["tiles"] = (
            part.reshape(-1, side ** (data["inputs"] - 1), side)
            for part, side in ((maps, data["side"]), (tiles, data["tile"]))
        )
    return data


def plane(data, X):
    """From places on the page to inputs, as told by where the page puts the samples X."""
    places = np.array([[x, y, 1] for x, y, *_ in data["samples"]])
    matrix = np.linalg.lstsq(places, X)[0]
    return lambda points: np.column_stack([points, np.ones(len(points))]) @ matrix


def grid(data, X, side):
    """The inputs that a map of this side stands for, in the order of its entries."""
    steps = np.linspace(0, data["span"], side)
    return plane(data, X)(np.stack(np.meshgrid(steps, steps[::-1]), -1).reshape(-1, 2))


def corners(path):
    """The points of an SVG path of the page."""
    pieces = [np.array(re.findall(r"-?\d+", piece), float) for piece in path.split("M")[1:]]
    return np.vstack([piece.reshape(-1, 2).cumsum(axis=0) for piece in pieces])
