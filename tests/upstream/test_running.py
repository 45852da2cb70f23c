import signal
import subprocess

import pytest

from opscan.upstream.running import run_build


def test_signal_while_the_build_starts_ends_it(monkeypatch, tmp_path):
    started = []
    start = subprocess.Popen

    def start_and_interrupt(*arguments, **options):
        started.append(start(*arguments, **options))
        signal.raise_signal(signal.SIGINT)
        return started[0]

    monkeypatch.setattr(subprocess, "Popen", start_and_interrupt)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run_build(["sleep", "20"], str(tmp_path))
    finally:
        signal.signal(signal.SIGINT, before)
    assert started[0].wait() == -signal.SIGTERM
