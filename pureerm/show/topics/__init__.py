"""The lectures, topic by topic: each one's formula, slide, live source and a worked example."""

from pureerm.show.topics.explanation import explain

__all__ = ["explain"]
