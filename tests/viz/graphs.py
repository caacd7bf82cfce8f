"""Graphs to draw, and ways to read a picture back."""

import random
import xml.etree.ElementTree as ET

import numpy as np
from pypdf import PdfReader

import nn
from autograd import Tensor, Value, constant

LABELS = [
    "<in> <out>",
    "a::b",
    'say "hi"',
    "x|{y}",
    "w₁",
    "가중치",
    "</script>",
    "end\\",
    "a&amp;\\N",
]


def formula():
    a, b, c = Value(2.0, label="a"), Value(-3.0, label="b"), Value(10.0, label="c")
    e = a * b
    d = e + c
    L = d**2
    e.label, d.label, L.label = "e", "d", "L"
    return L


def labelled():
    """Each label is on an operand of a subtraction, so it appears in formulas too."""
    first, *rest = (Value(k + 1.0, label=label) for k, label in enumerate(LABELS))
    for x in rest:
        first = first - x
    return first


def small_network():
    model = nn.MLP(2, [2, 1], activation="sigmoid", output="sigmoid", seed=0)
    return 0.5 * (model([1.0, 0.5]) - 1) ** 2, model


def large_network(rows):
    model = nn.MLP(2, [16, 16, 1], seed=0)
    X = np.random.default_rng(0).normal(size=(rows, 2))
    return sum((model(x) - 1) ** 2 for x in X) / rows


def tensor_network():
    rng = np.random.default_rng(0)
    X = constant(rng.normal(size=(5, 2)), label="X")
    W, b = Tensor([[0.5, -1.25, 2], [3, 4, 7.5]], label="W"), Tensor(np.zeros(3), label="b")
    return np.mean(np.tanh(X @ W + b))


def chain(length):
    y = Value(1.0, label="x")
    for _ in range(length // 2):
        y = (y * 1.01).sin()
    return y


def random_graph(seed, size):
    rng = random.Random(seed)
    nodes = [Value(rng.uniform(-2, 2)) for _ in range(rng.randint(1, 1 + size // 5))]
    steps = [
        lambda x, y: x + y,
        lambda x, y: x * y,
        lambda x, y: x - y,
        lambda x, y: x / 3,
        lambda x, y: x.tanh(),
        lambda x, y: x.relu(),
    ]
    for _ in range(size):
        nodes.append(rng.choice(steps)(rng.choice(nodes[-3:]), rng.choice(nodes)))
    return nodes[-1] + nodes[-2]


def texts(svg):
    return [element.text for element in ET.fromstring(svg).findall(".//{*}text")]


def cells(svg, role):
    """Each card's name, and the text of its "value", "gradient" or "tag" parts."""
    groups = ET.fromstring(svg).findall(".//{*}g")
    names = {g.get("data-card"): g.get("data-name") for g in groups if g.get("data-card")}
    found = {}
    for group in groups:
        if group.get("data-role") == role:
            words = [text.text for text in group.findall("{*}text")]
            found.setdefault(names[group.get("data-of")], []).extend(words)
    return found


def edges(svg):
    groups = ET.fromstring(svg).findall(".//{*}g")
    names = {g.get("data-card"): g.get("data-name") for g in groups if g.get("data-card")}
    return [
        (names[g.get("data-source")], names[g.get("data-target")], g.find("{*}path").get("d"))
        for g in groups
        if g.get("data-source")
    ]


def pdf_pages(path):
    return [page.extract_text() for page in PdfReader(path).pages]
