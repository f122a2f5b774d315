"""From the verifier's report to a share of the points, and the words that go with it."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from pureerm.grading.questions import CONVENTION, SLIP, Code, Question, Written, comparable
from pureerm.verify.judge import judge
from pureerm.verify.report import Finding, Report
from pureerm.verify.suite import Outcome, Suite
from pureerm.verify.values import (
    Parts,
    describe_shape,
    distance,
    each,
    flat,
    is_list,
    same_shape,
    show,
)

UNANSWERED = "not answered yet"
UNRUNNABLE = "the file could not be run"
UNKNOWN = "wrong, in no way that is known"
SLIPS = ("off by a factor", "sign is reversed", "transposed", " order", " in place")


class Mark(NamedTuple):
    credit: float  # the share of the points, from 0 to 1
    mistakes: Sequence[str] = ()  # named alike for all who made them, so that they can be counted
    lines: Sequence[str] = ()  # the feedback
    is_named: bool = False
    is_error: bool = False
    is_final: bool = False  # no other way of calling the function could change it
    is_deferred: bool = False  # a handout cannot mark it


BLANK = Mark(0, [UNANSWERED], ["Not answered yet."], is_final=True)


def mark_code(question: Code, suite: Suite, outcomes: Sequence[Outcome]) -> Mark:
    if refusal := _refusal(question, outcomes):
        return refusal
    report = judge(suite, outcomes)
    if report:
        return Mark(1, is_final=True)
    example = _example(report.counterexample) if report.counterexample else []
    outcome = report.counterexample.outcome if report.counterexample else Outcome()
    is_stopped = outcomes[-1].stopped
    if report.verdict == "error" or (outcome.error and not report.diagnosis):
        name = _error_name(outcome)
        first = "Error: it did not finish." if is_stopped else f"Error: {name}."  # more follows
        credit = _share_passed(report, suite)
        return Mark(credit, [name], [first, *example], False, True, is_stopped)
    name, advice = report.diagnosis or UNKNOWN, report.advice
    if report.verdict == "other-convention":
        advice = CONVENTION
    if report.verdict == "fragile":
        cause = f"Cause: {name}. {advice}" if advice and name not in advice else advice
        lines = [f"Nearly: {report.summary}.", cause, *example]
        return Mark(question.fragile, [name], list(filter(None, lines)), True, is_final=is_stopped)
    failed = sum(not finding.passed for finding in report.findings)
    first = (
        f"Mistake: {name}." if report.diagnosis else f"Wrong on {failed} of {len(outcomes)} inputs."
    )
    is_final = is_stopped or name.endswith(" in place")  # a Vector, being immutable, would hide it
    lines = list(filter(None, [first, advice, *example]))
    return Mark(_credit(question, suite, report), [name], lines, name != UNKNOWN, False, is_final)


def mark_written(question: Written, variant: int, outcome: Outcome) -> Mark:
    if outcome.error and "does not define" in outcome.error:
        return _missing(question)
    if outcome.error:
        line = "This is not a number, text, or a list, tuple or set of them. See the starter."
        return Mark(0, ["the answer cannot be read"], [line])
    if outcome.value is None:
        return BLANK
    parts = question.parts(variant)
    values = _regrouped(outcome.value, parts) if len(parts) > 1 else [outcome.value]
    if not is_list(values) or len(values) != len(parts):
        name = f"the answer should have {len(parts)} parts"
        return Mark(0, [name], [f"You wrote {show(outcome.value)}, but {name}."])
    marks = [_mark_part(question, variant, i, value) for i, value in enumerate(values)]
    lines = [
        f"Part {i}: {mark.lines[0]}" if len(marks) > 1 else mark.lines[0]
        for i, mark in enumerate(marks, 1)
        if mark.lines
    ]
    names = list(dict.fromkeys(name for mark in marks for name in mark.mistakes))
    return Mark(sum(m.credit for m in marks) / len(marks), names, lines)


def _regrouped(written: Any, parts: list[Any]) -> Any:
    """(1, 2, 3) as ([1, 2], 3), if those are the parts: only brackets are missing."""
    right = comparable(parts)
    if not is_list(written) or len(written) == len(parts) or len(flat(written)) != len(flat(right)):
        return written
    entries = iter(flat(written))
    return each(lambda _: next(entries), right)


def _echo(written: Any, right: Any) -> str:
    text = show(each(lambda x: float(f"{x:.6g}") if type(x) is float else x, written))
    return f"{{{text[1:-1]}}}" if isinstance(right, set) and is_list(written) else text


def _mark_part(question: Written, variant: int, part: int, written: Any) -> Mark:
    if written is None:
        return BLANK
    suite, right = Suite(question.task(variant, part)), question.parts(variant)[part]
    report = judge(suite, [Outcome(_as_meant(written, right))])
    if report:
        return Mark(1)
    said, expected = f"You wrote {_echo(written, right)}.", suite.problems[0].expected
    for mistake in question.own_mistakes:
        if mistake.name == report.diagnosis:
            # A wrong choice shows no working, so only a calculation keeps points by default.
            is_calculation = callable(mistake.answer) and not _is_choice(expected)
            credit = SLIP * is_calculation if mistake.credit is None else mistake.credit
            line = f"{said} Mistake: {mistake.name}. {mistake.advice}".strip()
            return Mark(credit, [mistake.name], [line], True)
    if report.diagnosis and any(slip in report.diagnosis for slip in SLIPS[1:3]):
        return Mark(0, [report.diagnosis], [f"{said} Mistake: {report.diagnosis}."], True)
    if not (_is_choice(expected) or same_shape(report.findings[0].actual, expected)):
        return Mark(0, ["the wrong shape"], [f"{said} Give {describe_shape(expected)}."])
    if report.findings[0].error < 0.05:
        return Mark(0, [UNKNOWN], [f"{said} That is not right. Did you keep three digits?"])
    return Mark(0, [UNKNOWN], [f"{said} That is not right."])


def _is_choice(expected: Any) -> bool:
    return any(isinstance(entry, (str, bool)) for entry in flat(expected))


def _as_meant(written: Any, right: Any) -> Any:
    """A written answer in the form of the right one: "3/4" for a number, "yes" for True."""
    if isinstance(right, (set, frozenset)):
        if isinstance(written, str) and all(len(str(item)) == 1 for item in right):
            written = re.findall(r"\w", written.replace(" and ", ""))  # "a, c" or "ac"
        return sorted(comparable(written if is_list(written) else [written]), key=str)
    if is_list(written):
        return [_as_meant(item, (flat(comparable(right)) or [""])[0]) for item in written]
    written = comparable(written)
    if isinstance(written, str) and isinstance(right, bool):
        return {"yes": True, "true": True, "no": False, "false": False}.get(written, written)
    if isinstance(written, str) and not _is_choice(comparable(right)):
        try:
            return float(Fraction(written)) if "/" in written else float(written)
        except (ValueError, ArithmeticError):
            pass
    return written


def _refusal(question: Code, outcomes: Sequence[Outcome]) -> Mark | None:
    """Why there is nothing to judge, if that is so."""
    errors = [(outcome.error or "").partition("\n")[0] for outcome in outcomes]
    for error in errors:
        if error.startswith("Forbidden: "):
            name = f"it calls {error.removeprefix('Forbidden: ')[:80]}"
            line = f"No points: {name}, which does what this question asks you to write."
            return Mark(0, [name], [line], True, is_final=True)
    if errors[0].startswith("Missing: "):
        return _missing(question)
    if all(error.startswith("NotImplementedError") for error in errors):
        return BLANK
    return None


def _missing(question: Question) -> Mark:
    line = f"There is no {question.name} in the file. Keep the name that the starter has."
    return BLANK._replace(lines=[line])


def _credit(question: Code, suite: Suite, report: Report) -> float:
    name = report.diagnosis or ""
    for mistake in question.own_mistakes:
        if mistake.name == name and mistake.credit is not None:
            return mistake.credit
    is_known = any(getattr(mistake, "name", None) == name for mistake in suite.task.mistakes)
    if _is_constant(report.findings):
        return 0
    # Anything at all can be all whole numbers. Dropped fractions leave it near the answer.
    is_truncated = "whole number" in name and all(f.error <= 1 for f in report.findings)
    if is_known or is_truncated or report.convention or any(slip in name for slip in SLIPS):
        return SLIP
    return _share_passed(report, suite)


def _share_passed(report: Report, suite: Suite) -> float:
    passed = sum(_share_of_parts(finding) for finding in report.findings)
    return 0 if _is_constant(report.findings) else SLIP * passed / len(suite.cases)


def _share_of_parts(finding: Finding) -> float:
    actual, problem = finding.actual, finding.problem
    if finding.passed or not (isinstance(actual, Parts) and isinstance(problem.expected, Parts)):
        return finding.passed
    errors = map(distance, actual, problem.expected)
    return sum(error <= problem.task.tolerance for error in errors) / len(actual)


def _is_constant(findings: Sequence[Finding]) -> bool:
    """Returning 0 or True whatever the input is right now and then, and earns nothing."""
    entries = {repr(entry) for f in findings for entry in flat(f.outcome.value)}
    values = {repr(finding.outcome.value) for finding in findings}
    return len(findings) > 1 and (len(values) == 1 or len(entries) == 1)


def _error_name(outcome: Outcome) -> str:
    first = (outcome.error or "").partition("\n")[0]
    if not first:
        is_nothing = outcome.value is None
        return (
            "it returns None: is `return` missing?"
            if is_nothing
            else "it returns no usable numbers"
        )
    kind = first.partition(":")[0]
    return f"it raises {kind[:60]}" if kind.isidentifier() else first[:100].rstrip(".")


def _example(finding: Finding) -> list[str]:
    """The input and what came of it, but not the right answer."""
    lines = [f"  {name} = {show(value)}" for name, value in finding.arguments.items()]
    if finding.outcome.error:
        lines += ["your code stopped:", *(f"  {s}" for s in finding.outcome.error.splitlines()[:8])]
    else:
        lines += ["your code returned", f"  {show(finding.outcome.value)}"]
    printed = finding.outcome.output.strip().splitlines()[:5]
    return ["With", *lines, *["and printed"] * bool(printed), *(f"  {s[:200]}" for s in printed)]
