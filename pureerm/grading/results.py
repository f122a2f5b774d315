"""One submission's grade, as feedback for the student and as Gradescope's results.json."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pureerm.grading.marks import UNANSWERED, Mark
from pureerm.grading.questions import Question
from pureerm.grading.submission import Submission
from pureerm.verify.values import printable


class Score(NamedTuple):
    number: int
    name: str
    points: float
    maximum: float
    mistakes: Sequence[str]
    feedback: str

    @classmethod
    def of(cls, number: int, question: Question, mark: Mark, submission: Submission) -> "Score":
        lines = [
            line[0].upper() + line[1:] + "." if line == UNANSWERED else line for line in mark.lines
        ]
        if mark.credit < 1 and mark.mistakes:
            lines.append(f"See {question.slide}.")
        feedback = printable(submission.locate("\n".join(lines)))
        points = question.points if mark.credit == 1 else round(mark.credit * question.points, 2)
        mistakes = [printable(name) for name in mark.mistakes]
        return cls(number, question.name, points, question.points, mistakes, feedback)


class Result(NamedTuple):
    title: str
    student: str  # the ID for which written answers were marked
    scores: Sequence[Score]
    notes: Sequence[str] = ()

    @property
    def points(self) -> float:
        return round(sum(score.points for score in self.scores), 6)

    @property
    def maximum(self) -> float:
        return round(sum(score.maximum for score in self.scores), 6)

    @property
    def total(self) -> str:
        return f"{self.points:g} / {self.maximum:g}"

    def __str__(self) -> str:
        blocks = [self.title + (f" ({self.student})" if self.student else ""), "", *self.notes]
        blocks += [""] * bool(self.notes)
        width = max(len(score.name) for score in self.scores)
        for score in self.scores:
            points = f"{score.points:g} / {score.maximum:g}"
            blocks.append(f"{score.number:>2}. {score.name:<{width}}  {points}")
            blocks += [f"      {line}" for line in score.feedback.splitlines()]
        return printable("\n".join([*blocks, "", f"Score: {self.total}"]))

    def to_json(self) -> dict[str, Any]:
        """The format "text" keeps what a student wrote from being read as HTML."""
        return {
            "score": self.points,
            "output": printable("\n\n".join([*self.notes, f"Score: {self.total}"])),
            "output_format": "text",
            "visibility": "visible",
            "stdout_visibility": "hidden",
            "extra_data": {"student_id": self.student},
            "tests": [
                {
                    "number": str(score.number),
                    "name": score.name,
                    "name_format": "text",
                    "score": score.points,
                    "max_score": score.maximum,
                    "status": "passed" if score.points == score.maximum else "failed",
                    "output": score.feedback or "Correct.",
                    "output_format": "text",
                    "visibility": "visible",
                    "extra_data": {"mistakes": list(score.mistakes)},
                }
                for score in self.scores
            ],
        }
