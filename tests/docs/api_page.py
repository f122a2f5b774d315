"""Writes docs/api.md, and the stub that lets editors see pureerm's lazily imported names.

python tests/docs/api_page.py
"""

import inspect
import re
from pathlib import Path

import pureerm

ROOT = Path(__file__).parents[2]
SECTIONS = {
    "linalg": "[Vectors and matrices](linear-algebra.md)",
    "calculus": "[Derivatives](calculus.md)",
    "erm": "[Objectives](least-squares.md)",
    "solvers": "[Solvers](descent.md)",
    "extensions": "[Risk](risk.md), [convexity](search-and-convexity.md) and networks",
    "fitting": "Fits",
    "data": "[Data](datasets.md)",
    "show": "[Worked steps](worked-steps.md) and demos",
    "verify": "[Verifier](verify.md)",
    "errors": "[Errors](conventions.md#errors)",
}
INTRODUCTION = """\
# Python reference

Each name below can be imported from `pureerm`, and links to its source. `help(name)` gives the
formula, the slide and an example. Parameters after `*` are keyword-only. Fits return an object with
[these attributes](least-squares.md#the-answer), or those that their own chapter lists.

Also public, from their own modules: the [identities](calculus.md#the-identities), the parts of the
[lasso](lasso.md), [absolute loss](absolute-loss.md), [GLMs](glm.md) and
[alternating minimisation](unsupervised.md), the [pictures](pictures.md), and what you need to write
a [task](verify-tasks.md) or an [assignment](writing-assignments.md). Whatever the docs do not name
may change.

<!-- `python tests/docs/api_page.py` writes this from the docstrings -->
"""


def call(name, thing):
    if isinstance(thing, type) and issubclass(thing, Exception):
        return name
    signature = inspect.signature(thing)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return name + re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(bare)))


def page():
    lines = [INTRODUCTION]
    for layer, title in SECTIONS.items():
        lines += [f"## {title}", "", "| call | gives |", "|---|---|"]
        for name in pureerm.__all__:
            thing = getattr(pureerm, name)
            if thing.__module__.split(".")[1] == layer:
                source = Path(inspect.getfile(thing)).relative_to(ROOT).as_posix()
                summary = " ".join(inspect.getdoc(thing).split("\n\n")[0].split())
                cells = f"[`{call(name, thing)}`](../{source})", summary.replace("|", r"\|")
                lines.append(f"| {' | '.join(cells)} |")
        lines.append("")
    return "\n".join(lines)


def stub():
    homes = sorted((getattr(pureerm, name).__module__, name) for name in pureerm.__all__)
    imports = "".join(f"from {module} import {name} as {name}\n" for module, name in homes)
    return (
        f"# Written by tests/docs/api_page.py.\n# isort: skip_file\n{imports}\n__version__: str\n"
    )


FILES = {ROOT / "docs" / "api.md": page, ROOT / "pureerm" / "__init__.pyi": stub}

if __name__ == "__main__":
    for path, text in FILES.items():
        path.write_text(text(), encoding="utf-8")
