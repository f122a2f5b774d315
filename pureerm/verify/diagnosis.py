"""Find what a candidate computes instead, from its results alone. It must explain every case."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pureerm.linalg import Matrix, Vector
from pureerm.verify.patterns import Pair, find_pattern
from pureerm.verify.report import Finding
from pureerm.verify.suite import Problem
from pureerm.verify.task import Convention, Formula, Mistake, Task
from pureerm.verify.values import distance, is_finite, same_shape

SPECIAL_MATRICES: dict[str, Callable[[Matrix], bool]] = {
    "is symmetric: a transpose is missing, or one too many": lambda A: A == A.T,
    "is square: it assumes as many rows as columns": lambda A: A.shape[0] == A.shape[1],
    "has one column": lambda A: A.shape[1] == 1,
}


class Diagnosis(NamedTuple):
    name: str
    advice: str = ""
    convention: Convention | None = None


def diagnose(task: Task, findings: Sequence[Finding]) -> Diagnosis | None:
    """Why ordinary cases fail: a convention or a known mistake, or else a general pattern."""
    evidence = [f for f in findings if _is_evidence(task, f)]
    # An explanation must fit far better than the right answer does, or noise would find one.
    slack = min(task.rough, max(f.error for f in findings if f.problem.is_ordinary) / 30)
    known = [(Diagnosis(c.description, "", c), c.oracle) for c in task.conventions if not c.cases]
    known += [(Diagnosis(m.name, m.advice), m.compute) for m in task.mistakes if type(m) is Mistake]
    best, least = None, math.inf
    for diagnosis, formula in known:
        misfit = _misfit(formula, evidence, slack)
        if misfit < least / 2:
            best, least = diagnosis, misfit
        if least <= task.tolerance:
            break
    if best or all(f.error <= task.rough for f in findings if f.problem.is_ordinary):
        return best
    pairs = [
        Pair(f.actual, f.problem.expected, slack * _amplification(f), _sizes(f.problem))
        for f in evidence
    ]
    if name := find_pattern(pairs):
        return Diagnosis(name)
    for symptom in task.mistakes:
        if not isinstance(symptom, Mistake) and all(
            symptom.shows(_usable(f), f.problem.expected, *f.problem.exact)
            for f in evidence
            if _amplification(f) == 1
        ):
            return Diagnosis(symptom.name, symptom.advice)
    return _special_case(task, [f for f in findings if f.problem.is_ordinary])


def find_weakness(task: Task, failures: Sequence[Finding]) -> Diagnosis | None:
    """Why only hard cases fail."""
    kinds = {f.problem.case.kind for f in failures}
    for name, fails, may_fail, advice, bound in task.weaknesses:
        if set(fails) <= kinds <= {*fails, *may_fail} and all(
            bound is None or f.error <= bound(f.problem.condition) for f in failures
        ):
            return Diagnosis(name, advice)
    return None


def _is_evidence(task: Task, finding: Finding) -> bool:
    """A hard case says nothing about a formula if it can defeat the right formula too."""
    problem = finding.problem
    if problem.is_ordinary:
        return True
    if any(problem.case.kind in (*w.fails, *w.may_fail) for w in task.weaknesses):
        return False
    is_answered = finding.outcome.error is None and is_finite(finding.outcome.value)
    return is_answered and problem.case.unique and task.rough * problem.amplification < 0.1


def _amplification(finding: Finding) -> float:
    return 1 if finding.problem.is_ordinary else finding.problem.amplification


def _misfit(formula: Formula, evidence: Sequence[Finding], slack: float) -> float:
    """How far the candidate strays from `formula`; infinite as soon as one case contradicts it."""
    worst, compared = 0.0, 0
    for finding in evidence:
        predicted, outcome = finding.problem.answer(formula), finding.outcome
        if predicted is None:  # the formula breaks down here, and floats then give anything
            gap = math.inf if finding.passed else 0.0
        else:
            gap = distance(outcome.value, predicted) / _amplification(finding)
            compared += not finding.passed
        if gap > slack:
            return math.inf
        worst = max(worst, gap)
    return worst if compared else math.inf


def _usable(finding: Finding) -> Any:
    actual = finding.actual
    return actual if is_finite(actual) and same_shape(actual, finding.problem.expected) else None


def _sizes(problem: Problem) -> dict[str, int]:
    """N and D, from the first matrix among the arguments, or N from the first vector."""
    shapes = [a.shape for a in problem.exact if isinstance(a, (Matrix, Vector))]
    return dict(zip("ND", max(shapes, key=len, default=())))


def _special_case(task: Task, ordinary: Sequence[Finding]) -> Diagnosis | None:
    """It is right for just those matrices that hide a mix-up of rows and columns."""
    for i, name in enumerate(task.parameters):
        if all(isinstance(f.problem.exact[i], Matrix) for f in ordinary):
            for quality, has in SPECIAL_MATRICES.items():
                is_exactly_those = all(f.passed == has(f.problem.exact[i]) for f in ordinary)
                if is_exactly_those and any(f.passed for f in ordinary):
                    return Diagnosis(f"right only when {name} {quality}")
    return None
