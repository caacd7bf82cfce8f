"""A run's frames as numbers. The engine computes them all here; the page and the GIF only draw."""

from typing import NamedTuple

import numpy as np

from autograd import format_number
from autograd.operation import Array
from nn.weights import Packing, parameters_of
from viz.playback.columns import MOST_NEURONS, Column, choose_columns, weights_between
from viz.playback.timeline import Moment, Timeline
from viz.plots.anatomy import Anatomy, Response
from viz.plots.grid import Grid, comparable, padded
from viz.plots.outlines import borders, leads
from viz.plots.task import MOST_RINGS, Task

_MOST_BYTES = 3_000_000  # for the output's maps, and as many again for the neurons'
_MOST_WORK = 4e10  # in all frames together, counted in multiplications by a weight
_WORK_OF_A_NEURON = 400
_SIDES = (121, 97, 73, 49, 37, 25)  # of the grid. Each, less 1, has many divisors, for the tiles.
_FINEST_TILE = 61
_SQUASHING = ("sigmoid", "tanh", "step", "softmax")
_MOST_SAMPLES = 2000
_MOST_CORNERS = 4000  # in one boundary, which only noise exceeds
_ARROW = 0.17  # of the picture's side
_STEPS_ALONG_A_CURVE = 240


class Frame(NamedTuple):
    moment: Moment
    facts: dict[str, str]
    maps: Array  # (channels, y, x), from −1 to 1 or for several classes from 0 to 1
    lines: list[list[Array]]  # for each curve, or for the boundary, its pieces as rows of (x, y)
    rivals: list[Array]
    tiles: Array  # (neurons, y, x), from −1 to 1: each shown neuron's output
    ranges: Array  # (neurons, 2): the least and the most of that output
    weights: list[Array]  # into each column, a row for each neuron: its weights, then its bias
    wrong: Array  # places among the shown rows; none if there are too many to ring
    normal: Array | None  # the foot and the tip of a lone neuron's w


class Film:
    """Making one puts each moment's weights into the model in turn."""

    def __init__(self, task: Task, anatomy: Anatomy, timeline: Timeline) -> None:
        self.task, self.timeline, self._anatomy = task, timeline, anatomy
        self._packing = Packing(parameters_of(task.model))
        moments = timeline.moments
        # The rows to draw: all, or of too many a fair share, and any that a perceptron learns from.
        share = np.random.default_rng(0).permutation(len(task.X))[:_MOST_SAMPLES]
        learned = [moment.row for moment in moments if moment.row is not None]
        self.rows = np.union1d(share, np.array(learned, int))
        self._load(moments[-1].weights)
        trained = anatomy.respond(task.X[self.rows[:: len(self.rows) // 200 + 1]])
        self.columns = choose_columns(task, anatomy.activations, trained)
        self.is_hard = task.classifier.kind == "step"
        # A map for each class, though one serves for two. A fitted curve has none behind it.
        has_map = bool(task.classes) or task.inputs == 2
        self.channels = len(task.classes) if len(task.classes) > 2 else int(has_map)
        self.grid, self._stride = self._choose_grid(trained)
        self.view = self.grid.extent if task.inputs == 2 else self._view_of_curves()
        self.frames = [self._shoot(moment) for moment in moments]

    @property
    def places(self) -> Array:
        """Where each shown sample is drawn: rows of (x, y). Of several targets, the first."""
        task, X = self.task, self.task.X[self.rows]
        if task.inputs == 2:
            return X
        heights = task.targets[self.rows].reshape(len(X), -1)[:, 0]
        # Of several classes, each sample stands at the probability that its own should have.
        return np.column_stack([X, np.ones(len(X)) if len(task.classes) > 2 else heights])

    @property
    def scale(self) -> tuple[float, float]:
        """The quantities at the two ends of the colour scale."""
        return padded(self.task.targets[:, 0], 0.05)

    def on_scale(self, quantities: Array) -> Array:
        return np.asarray(np.interp(quantities, self.scale, (-1, 1)))

    @property
    def heavy(self) -> float:
        """The size of weight that gets the thickest line. A few outliers do not thin the rest."""
        sizes = np.abs([np.hstack([W[:, :-1].ravel() for W in f.weights]) for f in self.frames])
        known = sizes[:, np.isfinite(sizes).all(axis=0)]
        if not known.any():
            return 1.0
        return float(max(np.quantile(known, 0.95), np.quantile(known[-1], 0.95)) or known.max())

    def _load(self, weights: Array) -> None:
        self._packing.write(self._packing.split(weights))

    def _choose_grid(self, trained: Response) -> tuple[Grid, int]:
        """The finest grid that time and size allow, and the step through it that makes a tile."""
        X, frames = self.task.X, len(self.timeline.moments)
        if self.task.inputs == 1:
            return Grid(np.linspace(*padded(X, 0.05), _STEPS_ALONG_A_CURVE + 1), np.zeros(1)), 2
        neurons = sum(h.shape[1] for h in [*trained.hidden, trained.outputs])
        work = self._packing.size + _WORK_OF_A_NEURON * neurons
        points = min(_MOST_WORK / work, _MOST_BYTES / self.channels) / frames
        side = next((side for side in _SIDES if side**2 <= points), _SIDES[-1])
        side = _SIDES[-1] if self._anatomy.row_by_row else side
        tiles = frames * sum(len(column.neurons) for column in self.columns)
        largest = min(max(np.sqrt(_MOST_BYTES / tiles), 13), _FINEST_TILE)
        strides = (k for k in range(1, side) if (side - 1) % k == 0)
        stride = next(k for k in strides if (side - 1) // k + 1 <= largest)

        left, right, bottom, top = Grid.around(X, 2).extent
        if comparable(right - left, top - bottom):  # the picture is square, so keep right angles
            middle, half = (bottom + top) / 2, (right - left) / 2
            bottom, top = middle - half, middle + half
        return Grid.over((left, right), (bottom, top), side), stride

    def _view_of_curves(self) -> tuple[float, float, float, float]:
        low, high = (-0.1, 1.1) if self.task.classes else padded(self.task.targets, 0.2)
        return *self.grid.extent[:2], low, high

    def _points(self, grid: Grid) -> Array:
        return grid.points[:, : self.task.inputs]

    def _shoot(self, moment: Moment) -> Frame:
        task, grid, stride = self.task, self.grid, self._stride
        rivals: list[Array] = []
        coarse = Grid(grid.xs[::stride], grid.ys[::stride])
        for rival in () if self._anatomy.row_by_row else moment.rivals:
            self._load(rival)
            for line in self._lines(coarse, self._anatomy.respond(self._points(coarse))):
                rivals += line

        self._load(moment.weights)
        points = self._points(grid)
        response = self._anatomy.respond(points)
        layers = [points, *response.hidden, response.outputs]
        outputs = [grid.image(layers[c.layer])[::stride, ::stride, c.neurons] for c in self.columns]
        outputs = [np.nan_to_num(np.moveaxis(h, -1, 0), posinf=0, neginf=0) for h in outputs]
        tiles = np.concatenate(list(map(self._tiles, self.columns, outputs)), dtype=np.float32)
        ranges = np.vstack([np.column_stack([h.min((1, 2)), h.max((1, 2))]) for h in outputs])

        weights = [np.column_stack([W, b]) for W, b, _ in self._anatomy.layers()]
        wrong = task.is_wrong(self.rows) if task.classes else np.zeros(len(self.rows), bool)
        lines = self._lines(grid, response)
        is_lone = len(weights) == 1 and weights[0].shape == (1, 3) and bool(task.classes)
        return Frame(
            moment,
            self._facts(moment, wrong),
            self._maps(response),
            lines,
            rivals,
            tiles,
            ranges,
            weights_between(self.columns, weights),
            np.flatnonzero(wrong) if wrong.sum() <= MOST_RINGS else np.zeros(0, int),
            _normal_arrow(weights[0][0, :2], lines[0], grid) if is_lone else None,
        )

    def _tiles(self, column: Column, h: Array) -> Array:
        """Neurons' outputs, from −1 to 1. Those that are squashed already keep their scale."""
        if column.layer and self._anatomy.activations[column.layer - 1] in _SQUASHING:
            return np.clip(h, -1, 1)
        if column is self.columns[-1] and self.task.classes and self.task.inputs == 2:
            lead: Array = np.tanh(h / 2)  # of one probability over the other, from a logit
            return lead
        shares: Array = h / np.maximum(np.abs(h).max(axis=(1, 2), keepdims=True), 1e-300)
        # A relu peaks in a corner. On an even scale, the rest of its map would be nearly blank.
        return np.tanh(2.5 * shares) if column.layer and self.task.inputs == 2 else shares

    def _facts(self, moment: Moment, wrong: Array) -> dict[str, str]:
        facts = {self.timeline.unit: f"{moment.time:,}"}
        for name, number in moment.facts.items():
            facts[name] = "–" if number is None else format_number(number, 3)
        held, roughly = self.task.held[self.rows], "≈ " * (len(self.rows) < len(self.task.X))
        for name, among in ("Accuracy", ~held), ("Validation accuracy", held):
            if self.task.classes and among.any():
                share = 1000 * int(np.sum(~wrong[among])) // int(among.sum())  # never up to 100%
                facts[name] = f"{roughly}{share / 10:g}%"
        return facts

    def _probabilities(self, response: Response) -> Array:
        return self.task.classifier.probabilities(self.task.classifier.scores(response.outputs))

    def _leads(self, grid: Grid, response: Response) -> Array:
        classifier, activation = self.task.classifier, self._anatomy.activations[-1]
        scores, is_one = classifier.scores(response.outputs), classifier.outputs == 1
        if activation in ("sigmoid", "softmax") or (activation == "step" and is_one):
            # These can go from 0 to 1 between two grid points. The sums behind them say where.
            scores = np.pad(response.sums, ((0, 0), (int(is_one), 0)))
        return leads(grid.image(scores))

    def _maps(self, response: Response) -> Array:
        grid = self.grid
        if not self.task.classes:
            maps = grid.image(self.on_scale(response.outputs[:, :1]))[..., : self.channels]
        elif self.is_hard and self.task.inputs == 2:
            # A jump, spread over a few cells, can be drawn finer than the grid.
            lead = self._leads(grid, response)
            width = 2 * max(np.abs(np.diff(lead, axis=axis)).max() for axis in (0, 1)) or 1e-300
            maps = np.clip(lead / width, -1, 1)
            maps = (maps + 1) / 2 if self.channels > 1 else maps[..., 1:]
            maps = maps if np.ptp(lead, axis=(0, 1)).any() else self._shares(response)
        else:
            maps = self._shares(response)
        return np.nan_to_num(np.moveaxis(maps, -1, 0)).astype(np.float32)

    def _shares(self, response: Response) -> Array:
        p = self.grid.image(self._probabilities(response))
        return p if self.channels > 1 else 2 * p[..., 1:] - 1

    def _lines(self, grid: Grid, response: Response) -> list[list[Array]]:
        task = self.task
        if task.inputs == 2:
            return [_longest(borders(grid, self._leads(grid, response)))] if task.classes else []
        curves = self._probabilities(response) if task.classes else response.outputs
        curves = curves[:, 1:] if len(task.classes) == 2 else curves[:, :MOST_NEURONS]
        return [[np.column_stack([grid.xs, curve])] for curve in curves.T]


def _longest(pieces: list[Array]) -> list[Array]:
    used = np.cumsum([0, *map(len, pieces)])
    return [piece for piece, before in zip(pieces, used, strict=False) if before < _MOST_CORNERS]


def _normal_arrow(w: Array, boundary: list[Array], grid: Grid) -> Array | None:
    """The foot and the tip of an arrow along w, from the middle of a straight boundary."""
    if not boundary or not np.isfinite(w).all() or not w.any():
        return None
    left, right, bottom, top = grid.extent
    view = np.array([right - left, top - bottom])
    foot = (boundary[0][0] + boundary[0][-1]) / 2
    return np.array([foot, foot + _ARROW * w / np.linalg.norm(w / view)])
