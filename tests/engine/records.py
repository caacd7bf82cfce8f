"""One record for each operation in the table. The records drive all the tests of operations."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field

import numpy as np
from scipy import special

import autograd
from autograd import OPERATIONS
from autograd.arrays import indexing

# A domain is where an input is drawn from: (low, high), inside which the operation is defined.
ANY = (-2.0, 2.0)
POSITIVE = (0.3, 3.0)
UNIT = (-0.9, 0.9)
ABOVE_ONE = (1.2, 4.0)

EXTREMES = (0.0, 1.0, -1.0, 0.5, -2.5, 3.0, 1e-300, 800.0, -800.0, 1e300, -1e300)
EXTREMES += (np.inf, -np.inf, np.nan)


@dataclass(frozen=True)
class Sample:
    """One call of an operation: the shapes of its float inputs, and its other arguments."""

    shapes: tuple[tuple[int, ...], ...]
    options: dict = field(default_factory=dict)


def sample(*shapes, **options):
    return Sample(shapes, options)


@dataclass
class Record:
    """How to call an operation, and what it must give."""

    name: str
    reference: Callable  # plain NumPy or SciPy, sharing nothing with the engine
    domains: tuple[tuple[float, float], ...] = (ANY,)  # the last one serves any further inputs
    samples: tuple[Sample, ...] = ()  # by default, a spread of shapes that broadcast
    _: KW_ONLY
    function: Callable | None = None  # takes what `reference` takes; by default, the operation
    method: Callable | None = None  # the same as an operator or a method, where there is one
    numpy: bool = True  # whether `reference` also takes nodes, through NumPy's dispatch

    def __post_init__(self):
        self.op = OPERATIONS[self.name]
        self.function = self.function or self.op
        self.samples = self.samples or _broadcasting_samples(len(self.domains))

    def draw(self, sample, seed=0, dtype=np.float64):
        """Read-only inputs for a sample, so that a test fails if anything writes to them."""
        rng = np.random.default_rng(seed)
        arrays = []
        for position, shape in enumerate(sample.shapes):
            low, high = self.domains[min(position, len(self.domains) - 1)]
            arrays.append(np.array(rng.uniform(low, high, shape), dtype))
            arrays[-1].flags.writeable = False
        return arrays

    def __repr__(self):
        return self.name


def _broadcasting_samples(arity):
    alike = [sample(*[shape] * arity) for shape in [(), (5,), (2, 3), (0, 2)]]
    mixed = [((2, 1), (3,), (2, 3)), ((), (2, 2), (2,)), ((2, 1, 2), (), (3, 1))]
    return (*alike, *[sample(*shapes[:arity]) for shapes in mixed if arity > 1])


def unary(name, reference, domain=ANY, **more):
    """An elementwise operation of one input, which is also a method of that name."""
    return Record(name, reference, (domain,), method=lambda x: getattr(x, name)(), **more)


def binary(name, reference, method, domains=(ANY, ANY), **more):
    return Record(name, reference, domains, method=method, **more)


def array_operation(name, reference, *samples, **more):
    """An operation on whole arrays, which is a function of that name and may be a method."""
    more.setdefault("function", getattr(autograd, name, None))
    if hasattr(autograd.Tensor, name):
        more.setdefault("method", lambda x, **options: getattr(x, name)(**options))
    return Record(name, reference, samples=samples, **more)


def _weighted_sum(*inputs):
    n = len(inputs) // 2
    return inputs[-1] + sum(inputs[k] * inputs[n + k] for k in range(n))


def _scatter(g, h, rows):
    total = np.zeros((4, 2), g.dtype)
    total[1] += g
    for row, addend in zip(rows, h, strict=True):
        total[row] += addend
    return total


def _scatter_patches(g, h, rows):
    patches = [indexing.Patch(g, (1,), ()), indexing.Patch(h, (indexing.ARRAY,), (rows,))]
    return indexing.scatter(patches, (4, 2))


def _index(x, key):
    return x[key]


ALONG_AXES = (
    sample(()),
    sample((5,)),
    sample((2, 3)),
    sample((2, 3), axis=0),
    sample((2, 3), axis=-1, keepdims=True),
    sample((3, 1), axis=1),
    sample((2, 3, 2), axis=(0, -1)),
    sample((2, 3, 2), axis=(2, 1), keepdims=True),
    sample((0, 3), axis=1),
)
OVER_NOTHING = (sample((0,)), sample((0, 3), axis=0), sample((2, 3), axis=()))
ALONG_ROWS = (
    sample((4,), axis=-1),
    sample((3, 4), axis=-1),
    sample((40, 2), axis=1),
    sample((3, 2), axis=0),
    sample((2, 3, 2), axis=(0, 2)),
    sample((2, 3), axis=None),
    sample((0, 3), axis=1),
)
CLASSES = np.array([2, 0, 2, 1])

_ELEMENTWISE = [
    binary("add", np.add, lambda x, y: x + y),
    binary("subtract", np.subtract, lambda x, y: x - y),
    binary("multiply", np.multiply, lambda x, y: x * y),
    binary("divide", np.divide, lambda x, y: x / y, (ANY, POSITIVE)),
    binary("power", np.power, lambda x, y: x**y, (POSITIVE, ANY)),
    binary("remainder", np.remainder, lambda x, y: x % y, (ANY, POSITIVE)),
    binary("hypot", np.hypot, lambda x, y: x.hypot(y)),
    binary("arctan2", np.arctan2, lambda y, x: y.arctan2(x)),
    binary("logaddexp", np.logaddexp, lambda x, y: x.logaddexp(y)),
    binary("maximum", np.maximum, lambda x, y: x.maximum(y)),
    binary("minimum", np.minimum, lambda x, y: x.minimum(y)),
    Record("negative", np.negative, method=lambda x: -x),
    Record("identity", np.positive),
    Record("abs", np.abs, method=abs),
    unary("square", np.square),
    unary("sqrt", np.sqrt, POSITIVE),
    unary("cbrt", np.cbrt, POSITIVE),
    unary("exp", np.exp),
    unary("expm1", np.expm1),
    unary("log", np.log, POSITIVE),
    unary("log1p", np.log1p, UNIT),
    unary("log2", np.log2, POSITIVE),
    unary("log10", np.log10, POSITIVE),
    unary("sin", np.sin),
    unary("cos", np.cos),
    unary("tan", np.tan, UNIT),
    unary("arcsin", np.arcsin, UNIT),
    unary("arccos", np.arccos, UNIT),
    unary("arctan", np.arctan),
    unary("sinh", np.sinh),
    unary("cosh", np.cosh),
    unary("arcsinh", np.arcsinh),
    unary("arccosh", np.arccosh, ABOVE_ONE),
    unary("arctanh", np.arctanh, UNIT),
    unary("tanh", np.tanh),
    unary("sigmoid", special.expit, numpy=False),
    unary("relu", lambda x: np.clip(x, 0, None), numpy=False),
    unary("softplus", lambda x: np.logaddexp(0, x), numpy=False),
    unary("step", lambda x: np.where(np.isnan(x), x, x >= 0), numpy=False),
    unary("sign", np.sign),
    unary("floor", np.floor),
    unary("ceil", np.ceil),
    unary("rint", np.rint),
    binary(
        "leaky_relu", lambda x, slope: x * np.where(x > 0, 1, slope),
        lambda x, slope: x.leaky_relu(slope), (ANY, (0.01, 0.5)), numpy=False,
    ),
    Record(
        "where", lambda test, x, y: np.where(test > 0, x, y), (ANY, ANY, ANY),
        function=lambda test, x, y: autograd.where(test > 0, x, y),
    ),
    Record(
        "weighted_sum", _weighted_sum, numpy=False,
        samples=(sample(()), sample(*[()] * 3), sample(*[()] * 7), sample((2,), (3, 1), ())),
    ),
    Record(
        "log_sum_exp", lambda *xs: special.logsumexp(np.broadcast_arrays(*xs), 0), numpy=False,
        samples=(sample(()), sample((), ()), sample(*[()] * 4), sample((2,), (3, 1))),
    ),
    Record(
        "nan_guard", lambda x, factor: np.where(np.isnan(x) & (factor == 0), 0, x), (ANY, ANY),
        numpy=False,
    ),
]  # fmt: skip

# Their results are constants, so these have no derivatives to test.
_CONSTANT = [
    unary("detach", np.copy, numpy=False),
    binary("less", np.less, lambda x, y: x < y),
    binary("less_equal", np.less_equal, lambda x, y: x <= y),
    binary("greater", np.greater, lambda x, y: x > y),
    binary("greater_equal", np.greater_equal, lambda x, y: x >= y),
    binary("equal", np.equal, None),
    binary("not_equal", np.not_equal, None),
    binary("logical_and", np.logical_and, None),
    binary("logical_or", np.logical_or, None),
]

_ARRAYS = [
    array_operation("sum", np.sum, *ALONG_AXES, *OVER_NOTHING),
    array_operation("mean", np.mean, *ALONG_AXES),
    array_operation("prod", np.prod, *ALONG_AXES, *OVER_NOTHING),
    array_operation("max", np.max, *ALONG_AXES),
    array_operation("min", np.min, *ALONG_AXES),
    array_operation(
        "norm", np.linalg.norm,
        sample((4,)), sample((2, 3)), sample((2, 3), axis=0), sample((0,)),
        sample((2, 3, 2), axis=(0, -1), keepdims=True),
    ),
    array_operation("logsumexp", special.logsumexp, *ALONG_AXES[1:-1], numpy=False),
    array_operation("softmax", special.softmax, *ALONG_ROWS, numpy=False),
    array_operation("log_softmax", special.log_softmax, *ALONG_ROWS, numpy=False),
    array_operation(
        "cumsum", np.cumsum,
        sample(()), sample((2, 3)), sample((2, 3), axis=0), sample((2, 3), axis=-1), sample((0,)),
    ),
    array_operation(
        "reshape", lambda x, shape: np.reshape(x, shape),
        sample((2, 3), shape=(3, 2)), sample((2, 3), shape=-1), sample((), shape=(1, 1)),
        sample((1,), shape=()), sample((0, 3), shape=(3, 0)),
        method=lambda x, shape: x.reshape(shape),
    ),
    array_operation(
        "transpose", np.transpose,
        sample((), axes=None), sample((2, 3), axes=None), sample((2, 3, 4), axes=(1, -1, 0)),
        method=lambda x, axes: x.transpose(axes),
    ),
    array_operation(
        "broadcast_to", np.broadcast_to,
        sample((), shape=(2, 3)), sample((3,), shape=(2, 3)), sample((2, 1), shape=(2, 2, 3)),
        sample((1,), shape=(0,)),
    ),
    array_operation(
        "astype", lambda x, dtype: np.astype(x, dtype), sample((2, 3), dtype=np.dtype(np.float64))
    ),
    array_operation(
        "stack", lambda *parts, axis: np.stack(parts, axis),
        sample((), (), (), axis=0), sample((2,), axis=1), sample((2, 3), (2, 3), axis=-2),
        function=lambda *parts, axis: autograd.stack(parts, axis),
    ),
    array_operation(
        "concatenate", lambda *parts, axis: np.concatenate(parts, axis),
        sample((2,), (0,), (3,), axis=0), sample((2, 1), (2, 3), axis=-1),
        sample((2, 2), (3,), axis=None),
        function=lambda *parts, axis: autograd.concatenate(parts, axis),
    ),
    array_operation(
        "index", _index,
        sample((4,), key=-1),
        sample((), key=None),
        sample((5,), key=np.s_[::-2]),
        sample((3,), key=np.s_[2:2]),
        sample((2, 3), key=np.s_[1, 2]),
        sample((2, 3, 2), key=np.s_[..., None, 1]),
        sample((3,), key=[0, 0, 2]),
        sample((3, 2), key=np.array([True, False, True])),
        sample((4, 3), key=(np.arange(4), CLASSES)),
        sample((3, 2, 3), key=np.s_[[[0], [2]], :, [1, 1]]),
        function=indexing.index, method=_index, numpy=False,
    ),
    array_operation(
        "scatter", _scatter, sample((2,), (3, 2), rows=np.array([1, 3, 1])),
        function=_scatter_patches, numpy=False,
    ),
    array_operation(
        "pick", lambda x, classes: x[np.arange(len(x)), classes],
        sample((4, 3), classes=CLASSES), sample((1, 3), classes=CLASSES[:1]),
        sample((0, 3), classes=CLASSES[:0]), numpy=False,
    ),
    array_operation(
        "place", lambda g, classes: np.where(np.eye(3, dtype=bool)[classes], g[:, None], 0),
        sample((4,), classes=CLASSES),
        function=lambda g, classes: indexing.PLACE(g, classes, columns=3), numpy=False,
    ),
    array_operation(
        "cross_entropy",
        lambda x, classes: np.mean(special.logsumexp(x, 1) - x[np.arange(len(x)), classes]),
        sample((4, 3), classes=CLASSES), sample((1, 3), classes=CLASSES[:1]),
        sample((40, 3), classes=np.tile(CLASSES, 10)),
        function=autograd.softmax_cross_entropy, numpy=False,
    ),
    array_operation(
        "matmul", np.matmul,
        sample((3,), (3,)), sample((2, 3), (3,)), sample((3,), (3, 2)), sample((2, 3), (3, 4)),
        sample((1, 3), (3, 1)), sample((2, 2, 3), (3, 2)), sample((2, 1, 2, 3), (2, 3, 1)),
        sample((3,), (2, 3, 2)), sample((2, 2, 3), (3,)), sample((2, 0), (0, 3)),
        method=lambda x, y: x @ y,
    ),
    array_operation(
        "linear", lambda x, weight, bias: x @ weight.T + bias,
        sample((4, 3), (2, 3), (2,)), sample((1, 2), (3, 2), (3,)), sample((0, 3), (2, 3), (2,)),
        sample((3,), (2, 3), (2,)), sample((2, 2, 3), (2, 3), (2,)),
    ),
    array_operation(
        "einsum", lambda *operands, subscripts: np.einsum(subscripts, *operands),
        sample((2, 3), (3, 2), subscripts="ij,jk->ik"),
        sample((2, 3), subscripts="ij->i"),
        sample((2, 3), subscripts="ji"),
        sample((3, 3), subscripts="ii"),
        sample((3, 3), (3,), subscripts="ii, i -> i"),
        sample((2,), (2, 3), (3,), subscripts="i,ij,j"),
        sample((2, 1, 3), (2, 3), subscripts="...i,...i->..."),
        sample((), (2,), subscripts=",i->i"),
        function=lambda *operands, subscripts: autograd.einsum(subscripts, *operands),
    ),
]  # fmt: skip

RECORDS = {record.name: record for record in [*_ELEMENTWISE, *_CONSTANT, *_ARRAYS]}
DIFFERENTIABLE = [record for record in RECORDS.values() if record.op.differentiable]


def cases(records):
    """Every (record, sample) pair, for `pytest.mark.parametrize`."""
    return [(record, each) for record in records for each in record.samples]
