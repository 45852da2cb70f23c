"""Runs one job over many items, on several cores where that pays, and tells how far it has come."""

import gc
import math
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and of how much

_ITEMS_PER_PROCESS = 48
_MOST_PROCESSES = 8
# A batch has at least a thousandth of the items, so that a byte can number them all.
_SMALLEST_SHARE = 1000


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # only Linux tells which cores this process may use
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Runner:
    """Stays in this process by default, since only a program without threads can fork safely."""

    def __init__(self, processes: int = 1, progress: Progress | None = None) -> None:
        self._processes, self._progress = min(processes, _MOST_PROCESSES), progress

    def map(
        self,
        job: Callable[[T], R],
        items: Sequence[T],
        label: str,
        items_per_process: int = _ITEMS_PER_PROCESS,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> list[R]:
        """The results in order.

        The job must have no effect but its result, which must be picklable.
        This process does `meanwhile` before its share, while the others have begun.
        """
        child_count = min(self._processes, len(items) // items_per_process) - 1
        if child_count < 1:
            meanwhile()
            return [job(item) for item in self.track(items, label)]
        batches = _batches(len(items), child_count + 1)
        # The numbers of the batches wait in a pipe, so a process that meets slow items takes fewer.
        waiting, filling = os.pipe()
        os.write(filling, bytes(range(len(batches))))
        os.close(filling)

        def work(progress: Progress | None = None) -> dict[int, list[R]]:
            results: dict[int, list[R]] = {}
            while taken := os.read(waiting, 1):
                number = taken[0]
                results[number] = []
                for index in batches[number]:
                    results[number].append(job(items[index]))
                    if progress:
                        progress(label, index, len(items))
            return results

        children: list[_Child[dict[int, list[R]]]] = []
        try:
            for _ in range(child_count):
                children.append(_Child(work))
            meanwhile()
            done = work(self._progress)
            for child in children:
                done |= child.result() or {}
        finally:
            os.close(waiting)
            for child in children:
                child.stop()
            if self._progress:
                self._progress(label, len(items), len(items))

        in_order: list[R] = []
        for number, batch in enumerate(batches):
            # What a child lost is done again here,
            # so that whatever ended it is raised where it can be reported.
            in_order += done.get(number) or [job(items[index]) for index in batch]
        return in_order

    def beside(self, job: Callable[["Runner"], R], meanwhile: Callable[[], object]) -> R:
        """The result of a job that gets the other cores, while this process does something else.

        The job must have no effect but its result, which must be picklable and not None.
        """
        if self._processes < 2:
            meanwhile()
            return job(self)
        child = _Child(lambda: job(Runner(self._processes - 1)))
        try:
            meanwhile()
            result = child.result()
        finally:
            child.stop()
        return job(self) if result is None else result

    def track(self, items: Sequence[T], label: str) -> Iterator[T]:
        for done, item in enumerate(items, 1):
            yield item
            if self._progress:
                self._progress(label, done, len(items))


def _batches(count: int, processes: int) -> list[range]:
    """Long runs of indices first, and ever shorter ones, so that all processes end together.

    Neighbours mostly need the same headers and modules.
    In a long run, only one process loads those.
    """
    batches = []
    start = 0
    while start < count:
        size = math.ceil(max((count - start) / (2 * processes), count / _SMALLEST_SHARE))
        batches.append(range(start, min(start + size, count)))
        start += size
    return batches


class _Child(Generic[R]):
    """A forked copy of this process, which has all that is loaded already.

    A multiprocessing pool would not do: it must pickle each job,
    and the jobs here are closures over the model.
    """

    def __init__(self, work: Callable[[], R]) -> None:
        import pickle

        gc.freeze()  # A collection in either process would copy every page that they share.
        reading, writing = os.pipe()
        try:
            self._process: int | None = os.fork()
        except OSError:
            self._process = None
        if self._process == 0:
            try:
                os.close(reading)
                with open(writing, "wb") as pipe:
                    pickle.dump(work(), pipe)
            finally:
                os._exit(0)
        os.close(writing)
        self._pipe = open(reading, "rb")  # noqa: SIM115 - closed by stop()

    def result(self) -> R | None:
        """None if the child did not get to its end."""
        import pickle

        try:
            result: R = pickle.load(self._pipe)
        except (EOFError, pickle.UnpicklingError):
            return None
        return result

    def stop(self) -> None:
        self._pipe.close()
        if self._process:
            os.kill(self._process, signal.SIGKILL)
            os.waitpid(self._process, 0)
