"""What an installed copy promises: a light import, and real types."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nn

ROOT = Path(nn.__file__).parent.parent


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_importing_loads_no_other_third_party_module_and_no_compiler():
    script = """
import sys, numpy
before = set(sys.modules)
import autograd, nn
from nn import *
print(*set(sys.modules) - before)
"""
    loaded = python("-c", script).split()
    packages = {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names
    assert packages - {"numpy"} == {"autograd", "nn"}
    assert [name for name in loaded if name.startswith("autograd.native.")] == []


def test_without_scikit_learn_the_estimators_say_what_to_install():
    script = """
import sys, nn
sys.modules["sklearn"] = None
try:
    nn.estimators
except ImportError as error:
    print(error)
"""
    assert "pip install scikit-learn" in python("-c", script)


def test_a_users_script_gets_real_types(tmp_path):
    # mypy treats what is on PYTHONPATH as installed, so this fails without the py.typed markers.
    shutil.copy(Path(__file__).with_name("typed_usage.py"), tmp_path)
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    python("-m", "mypy", "--strict", "typed_usage.py", cwd=tmp_path, env=environment, timeout=600)
