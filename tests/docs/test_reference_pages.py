import inspect

import pytest
from docs.api_page import FILES, ROOT

from pureerm import normal_equations
from pureerm.cli import COMMANDS


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_generated_files_are_in_step(path):
    assert path.read_text("utf-8") == FILES[path](), "run python tests/docs/api_page.py"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_listed(command):
    assert f"`pureerm {command}" in (ROOT / "docs" / "commands.md").read_text("utf-8")


def test_the_readme_shows_the_real_code():
    body = (ROOT / "README.md").read_text("utf-8").split("lam=0):\n")[1].split("```")[0]
    assert inspect.getsource(normal_equations).endswith(body)
