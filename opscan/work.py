"""Runs one job over many items, on several cores where that pays, and tells how far it has come."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and of how much

_ITEMS_PER_PROCESS = 48
_MOST_PROCESSES = 8


class Runner:
    """By default it stays in this process: forking is safe only in a program that is known to have no threads."""

    def __init__(self, processes: int = 1, progress: Progress | None = None) -> None:
        self._processes, self._progress = min(processes, _MOST_PROCESSES), progress

    def map(self, job: Callable[[T], R], items: Sequence[T], label: str) -> list[R]:
        """The results in order. The job must have no effect but its result, which must be picklable."""
        count = max(1, min(self._processes, len(items) // _ITEMS_PER_PROCESS))
        children = [_Child(job, items[start::count]) for start in range(1, count)]
        try:
            shares = [[job(each) for each in self.track(items[::count], label, count)]]
            shares += [each.results() for each in children]
        finally:
            for each in children:
                each.stop()
        return [shares[index % count][index // count] for index in range(len(items))]

    def track(self, items: Sequence[T], label: str, weight: int = 1) -> Iterator[T]:
        for done, item in enumerate(items, 1):
            yield item
            if self._progress:
                self._progress(label, done * weight, len(items) * weight)


class _Child(Generic[R]):
    """A forked copy of this process, which has all that is loaded already.

    Importing and starting a multiprocessing pool would cost more than a whole repository's scan gains.
    """

    def __init__(self, job: Callable[[T], R], items: Sequence[T]) -> None:
        import pickle

        self._redo: Callable[[], list[R]] = lambda: [job(each) for each in items]
        reading, writing = os.pipe()
        try:
            self._process: int | None = os.fork()
        except OSError:
            self._process = None
        if self._process == 0:
            try:
                os.close(reading)
                with open(writing, "wb") as pipe:
                    pipe.write(pickle.dumps(self._redo()))
            finally:
                os._exit(0)
        os.close(writing)
        self._pipe = open(reading, "rb")  # noqa: SIM115 - closed by stop()

    def results(self) -> list[R]:
        import pickle

        try:
            results: list[R] = pickle.loads(self._pipe.read())
        except (EOFError, pickle.UnpicklingError):
            return self._redo()  # here, so that whatever ended the child is raised where it can be reported
        return results

    def stop(self) -> None:
        self._pipe.close()
        if self._process:
            os.kill(self._process, signal.SIGKILL)
            os.waitpid(self._process, 0)
