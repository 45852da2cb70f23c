"""Runs commands in turn, so that a busy machine slows them all alike and their ratios hold."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

OPSCAN = str(Path(sys.executable).with_name("opscan"))


class Cost(NamedTuple):
    seconds: float  # median
    megabytes: float  # peak of the largest process


def measure(
    commands: Mapping[str, Sequence[str]], directory: Path, rounds: int, warm_up: int = 1
) -> dict[str, Cost]:
    runs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(warm_up + rounds):
        for name, command in commands.items():
            runs[name].append(_run(command, directory))
    # A round of warming up only fills the system's file cache.
    return {name: _summed_up(costs[warm_up:]) for name, costs in runs.items()}


def _summed_up(costs: Sequence[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs)
    )


def _run(command: Sequence[str], directory: Path) -> Cost:
    environment = {
        name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"
    }
    silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=directory, env=environment, **silent)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):  # 1 is "no", or findings
        sys.exit(f"exit {process.returncode} from {' '.join(command)}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def show(costs: Mapping[str, Cost], against: str) -> None:
    for name, cost in costs.items():
        print(
            f"  {name:36} {cost.seconds * 1000:7.0f} ms "
            f"{cost.seconds / costs[against].seconds:6.2f} x {against}"
        )
