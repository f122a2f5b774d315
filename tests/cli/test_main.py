import sys

from pureerm.cli import main


def test_a_closed_stdout_is_no_error(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    assert main(["fit", "cars"]) == 0
