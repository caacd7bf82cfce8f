"""Run by `install` after the demo: the installed copy and the demo's files must be whole."""

import subprocess
import sys
from pathlib import Path

import nn
import viz

checkout, installed = Path(sys.argv[1]), Path(viz.__file__).parent.parent
assert installed.is_relative_to(sys.prefix), f"viz came from {installed}"
tracked = subprocess.check_output(["git", "ls-files", "autograd", "nn", "viz"], cwd=checkout)
missing = [name for name in tracked.decode().splitlines() if not (installed / name).exists()]
assert not missing, f"the package lacks {missing}"

demo = Path("chalkgrad-demo")
page = (demo / "steps.html").read_text(encoding="utf-8")
for asset in "walkthrough.js", "walkthrough.css":
    text = (installed / "viz" / "assets" / asset).read_text(encoding="utf-8")
    assert text.strip() in page, f"the page lacks {asset}"
assert b"<svg" in (demo / "graph.svg").read_bytes()
assert (demo / "slides.pdf").read_bytes().startswith(b"%PDF")

# What loads on first use is there too, and what needs an extra says so.
X, y = nn.datasets.moons(seed=0)
model = nn.MLP(2, [4, 1], seed=0)
assert nn.restarts(model, X, y, runs=2, epochs=2, compile=True).compiled
viz.boundary(nn.load(nn.save(model, "model.safetensors")), X, y).save("boundary.png")
try:
    import nn.estimators
except ImportError as error:
    assert "pip install scikit-learn" in str(error)
else:
    raise AssertionError("scikit-learn is an extra, but it was installed")
print(f"The installed copy works on Python {sys.version.split()[0]}.")
