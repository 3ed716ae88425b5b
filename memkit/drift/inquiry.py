"""Asking git about many things in a few processes, from code that looks at one thing at a time.

A question that has no answer yet is written down and gets a stand-in. Once every item has been
looked at, each kind of question goes to git in one batch, and those that waited are looked at
again. The number of rounds depends on how deep the reasoning goes, not on the number of items.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, Generic, TypeVar

from memkit.base.errors import GitFailed

K = TypeVar("K")
V = TypeVar("V")


class _Question(Generic[K, V]):
    def __init__(self, answer: Callable[[list[K]], Mapping[K, V]], stand_in: V) -> None:
        self.answer = answer
        self.stand_in = stand_in
        self.answers: dict[K, V | GitFailed] = {}
        self.waiting: list[K] = []

    def __call__(self, key: K) -> V:
        if key not in self.answers:
            self.waiting.append(key)
        return _unless_failed(self.answers.get(key, self.stand_in))

    def settle(self, keys: list[K]) -> None:
        try:
            found = self.answer(keys)
        except GitFailed as error:
            if len(keys) == 1:
                self.answers[keys[0]] = error
            else:  # One key that git cannot answer must not spoil the rest.
                self.settle(keys[::2])
                self.settle(keys[1::2])
        else:
            self.answers.update((key, found.get(key, self.stand_in)) for key in keys)


class Inquiry:
    def __init__(self) -> None:
        self._questions: list[_Question[Any, Any]] = []

    def each(self, answer: Callable[[list[K]], Mapping[K, V]], default: V) -> Callable[[K], V]:
        """What `answer` has for one key."""
        self._questions.append(question := _Question(answer, default))
        return question

    def among(
        self, choose: Callable[[list[K]], set[K]], *, meanwhile: bool = False
    ) -> Callable[[K], bool]:
        """Whether `choose` picks one key. `meanwhile` is the answer that leads to no more work."""

        def answer(keys: list[K]) -> dict[K, bool]:
            return dict.fromkeys(keys, False) | dict.fromkeys(choose(keys), True)

        return self.each(answer, meanwhile)

    def about(self, items: Iterable[K], judge: Callable[[K], V]) -> dict[K, V]:
        """Each item's verdict. One that git cannot answer, as in a partial clone, is left out."""
        verdicts: dict[K, V] = {}
        pending = list(items)
        while pending:
            postponed = []
            for item in pending:
                asked = self._waiting()
                verdicts.pop(item, None)
                with suppress(GitFailed):
                    verdicts[item] = judge(item)
                if self._waiting() > asked:
                    postponed.append(item)
            for question in self._questions:
                if keys := list(dict.fromkeys(question.waiting)):
                    question.waiting.clear()
                    question.settle(keys)
            pending = postponed
        return verdicts

    def _waiting(self) -> int:
        return sum(len(question.waiting) for question in self._questions)


def once(answer: Callable[[], V]) -> Callable[[], V]:
    """Ask at most once, even if git fails."""

    @cache
    def attempt() -> V | GitFailed:
        try:
            return answer()
        except GitFailed as error:
            return error

    return lambda: _unless_failed(attempt())


def _unless_failed(answer: V | GitFailed) -> V:
    if isinstance(answer, GitFailed):
        raise answer.with_traceback(None)
    return answer
