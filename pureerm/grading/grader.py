"""Grade one submission. Its code runs in a child process; answers and points stay here."""

import time
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pureerm.errors import InputError
from pureerm.grading.assignment import Assignment, blaming_checks
from pureerm.grading.marks import Mark, mark_code, mark_written
from pureerm.grading.questions import Code, Question, Written
from pureerm.grading.results import Result, Score
from pureerm.grading.routines import ANSWER_KEYS
from pureerm.grading.sandbox import sandbox
from pureerm.grading.submission import Submission
from pureerm.verify.runner import Child
from pureerm.verify.suite import Outcome, Suite
from pureerm.verify.values import Parts, exact, rounded, show

PUBLIC_SEED = "0"
MAX_NOTES = 5
CALLS_IN_BUDGET = 2  # all the cases of a question may take as long as this many slow calls


class Grader:
    """The cases and their answers are worked out once, for any number of submissions."""

    def __init__(
        self, assignment: Assignment, *, seed: str = PUBLIC_SEED, hidden: Sequence[Path] = ()
    ) -> None:
        self.assignment, self.seed, self.hidden = assignment, seed, hidden
        self._suites: dict[str, Suite] = {}

    def suite(self, question: Code) -> Suite:
        if question.name not in self._suites:
            self._suites[question.name] = Suite(question.task(), self.seed)
        return self._suites[question.name]

    def grade(
        self, submission: Submission, *, ids: Sequence[str] = (), only: Question | None = None
    ) -> Result:
        """With `ids`, written answers are marked for one of those, whatever the file claims."""
        assignment = self.assignment
        if assignment.numpy and submission.imports("numpy") and not find_spec("numpy"):
            raise InputError(f"{submission.name} uses NumPy, which is missing: pip install numpy")
        marks: dict[str, Mark] = {}
        notes, student = list(submission.notes), ""
        with (
            blaming_checks(assignment.folder),
            sandbox(assignment, submission, self.hidden) as child,
        ):
            if not submission.failure:
                child.load()
            if failure := submission.failure or child.load_failure:
                notes.append(f"{submission.name} could not be run: {failure}")
                name = "the file could not be run"
                marks = {q.name: Mark(0, [name], [name]) for q in assignment.questions}
            else:
                student = _student(child, ids, notes)
                marks = _Sitting(self, submission, child).mark_all(student, only)
                notes += _load_notes(child.load_errors)
        scores = [
            Score.of(number, question, marks[question.name], submission)
            for number, question in enumerate(assignment.questions, 1)
            if only in (None, question)
        ]
        return Result(assignment.title, student, scores, [submission.locate(n) for n in notes])


class _Sitting:
    """The questions of one submission, in order."""

    def __init__(self, grader: Grader, submission: Submission, child: Child) -> None:
        self.grader, self.child = grader, child
        self.faulty: dict[str, Code] = {}
        self.stood_in: dict[str, None] = {}  # the stand-ins that the latest attempt called
        self.has_stopped = False  # whether the latest attempt ran out of time
        self.styles = ["lists", "matrix"]
        if grader.assignment.numpy and submission.imports("numpy"):
            self.styles.insert(0, "numpy")

    def mark_all(self, student: str, only: Question | None) -> dict[str, Mark]:
        questions = self.grader.assignment.questions
        # Written answers are read first, before any call can kill the process.
        marks = {q.name: self._written(q, student) for q in questions if isinstance(q, Written)}
        for question in questions:
            if only and only.name in marks:
                break
            if isinstance(question, Code):
                marks[question.name] = self._code(question)
                if marks[question.name].credit < 1 and (question.stand_in or not question.call):
                    self.faulty[question.name] = question
        return marks

    def _written(self, question: Written, student: str) -> Mark:
        variant, outcome = question.variant(student), self.child.call(question.name, None)
        if question.answer is ... and outcome.value is not None:
            return Mark(
                0, lines=[f"You wrote {show(outcome.value)}. It is marked when you submit."]
            )
        mark = mark_written(question, variant, outcome)
        numbers = [f"  {name} = {show(value)}" for name, value in question.numbers(variant).items()]
        if mark.credit < 1 and numbers:
            whose = f"for {student}" if student else "with no STUDENT_ID"
            return mark._replace(lines=[*mark.lines, f"Your numbers, {whose}:", *numbers])
        return mark

    def _code(self, question: Code) -> Mark:
        """The best mark over the ways to call the function. The first is the likeliest meant."""
        self.stood_in = {}
        best = self._in_any_style(question, self.faulty)
        if not self.stood_in:
            return best
        note = f"Checked with a correct version of your {', '.join(self.stood_in)}."
        best = best._replace(lines=[*best.lines, note])
        if best.credit == 1 or self.has_stopped:
            return best
        # The student may have made up for the earlier mistake, or have given it more parameters.
        own = self._in_any_style(question, {})
        return own if own.credit > best.credit else best

    def _in_any_style(self, question: Code, stand_ins: Mapping[str, Code]) -> Mark:
        marks = []
        for style in self.styles:
            for returned in [style, *(other for other in self.styles if other != style)]:
                marks.append(self._attempt(question, style, stand_ins, returned))
                if marks[-1].is_final:
                    return max(marks, key=_merit)
                if not (stand_ins and self.stood_in):
                    break
        return max(marks, key=_merit)

    def _attempt(
        self, question: Code, style: str, stand_ins: Mapping[str, Code], returned: str
    ) -> Mark:
        how = {
            name: (list(self.grader.suite(earlier).task.parameters), earlier.stand_in, returned)
            for name, earlier in stand_ins.items()
        }
        rules = (
            question.name,
            question.call,
            [*question.forbid, *ANSWER_KEYS],
            list(question.allow),
        )
        name, suite = f"__setup__['watched'](*{rules!r}, {how!r})", self.grader.suite(question)
        self.child.load()
        outcomes, deadline = [], time.monotonic() + CALLS_IN_BUDGET * question.seconds
        for case in suite.cases:
            if time.monotonic() > deadline:
                outcomes.append(Outcome(error="it is too slow to finish the cases", stopped=True))
            else:
                options: Any = {
                    "inputs": style,
                    "seconds": question.seconds,
                    "answer": self._answer,
                }
                outcomes.append(self.child.call(name, case.arguments, **options))
            if outcomes[-1].stopped:
                break
        self.has_stopped = outcomes[-1].stopped
        return mark_code(question, suite, outcomes)

    def _answer(self, name: Any = None, *arguments: Any) -> tuple[bool, Any]:
        """What a right version of an earlier question returns, and whether that has parts."""
        if not isinstance(name, str) or name not in self.faulty:
            return False, None
        self.stood_in[name] = None
        try:
            value = rounded(
                self.grader.suite(self.faulty[name]).task.oracle(*map(exact, arguments))
            )
        except Exception:  # the arguments are the student's, and may be anything
            return False, None
        return isinstance(value, Parts), value


def _merit(mark: Mark) -> tuple[float, bool, bool, bool]:
    """Among errors, one that complains of getting a list only shows that the style was wrong."""
    is_about_style = mark.is_error and any("'list'" in line for line in mark.lines)
    return mark.credit, mark.is_named, not mark.is_error, not is_about_style


def _student(child: Child, ids: Sequence[str], notes: list[str]) -> str:
    value = child.call("STUDENT_ID", None).value
    claimed = str(value).strip()[:100] if isinstance(value, (str, int)) else ""
    if not ids or claimed.casefold() in map(str.casefold, ids):
        return claimed
    notes.append(f"STUDENT_ID is {claimed!r}, but written answers are marked for {ids[0]!r}.")
    return ids[0]


def _load_notes(errors: Sequence[str]) -> list[str]:
    errors = [error for error in errors if not error.startswith("NotImplementedError")]
    return [f"A top-level statement was skipped: {error}" for error in errors[:MAX_NOTES]]
