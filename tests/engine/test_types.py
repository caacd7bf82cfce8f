"""Users' scripts get real types."""

from pathlib import Path

from mypy import api


def test_a_users_script_gets_real_types():
    script = Path(__file__).with_name("typed_usage.py")
    report, errors, status = api.run(["--follow-imports=silent", str(script)])
    assert status == 0, report + errors
