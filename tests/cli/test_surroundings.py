"""Odd trees, locales, pipes and signals."""

import os
import signal
import subprocess
import sys

import pytest

from opscan.report.progress import TerminalProgress
from tests.support.tree import ENVIRONMENT, Tree, add, definition

WHOLE_TREE_COMMANDS = [
    ("supports", "--soc", "950"),
    ("list",),
    ("scan",),
    ("show",),
    ("info",),
    ("check",),
    ("matrix",),
    ("migrate", "--widen"),
    ("affected", "-f", "-"),
    ("gen-ci-cmd", "-f", "-", "--precise"),
]
C_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def start(tree, *arguments, **options):
    command = [sys.executable, "-m", "opscan", *arguments]
    return subprocess.Popen(command, cwd=tree.root, env=ENVIRONMENT, stderr=subprocess.PIPE, **options)


@pytest.mark.parametrize("command", WHOLE_TREE_COMMANDS, ids=lambda command: command[0])
def test_links_odd_names_and_the_c_locale_change_nothing(tmp_path, command):
    tree = Tree(tmp_path / "算子 库")
    tree.write("opscan.toml", '\ufeff# 配置\r\nskip-dirs = ["旧"]\r\n')
    tree.operator("旧/old", add("ascend950"))
    source = "// 加法\r\n" + definition(add("ascend950"), type="Add")
    tree.write("数 学/加法/op_host/加法_def.cpp", source)
    changed = "数 学/加法/op_host/加法_def.cpp\n"
    clean = tree.run(*command, input=changed)
    assert clean.returncode == 0, clean.stderr
    for link, target in {"数 学/up": "..", "数 学/加法/op_host/self": "self", "数 学/加法/NOTES.md": "nowhere"}.items():
        (tree.root / link).symlink_to(target)
    odd = tree.spawn(*command, input=changed, env=C_LOCALE)
    assert (odd.returncode, odd.stdout) == (0, clean.stdout), odd.stderr


@pytest.mark.parametrize("command", WHOLE_TREE_COMMANDS, ids=lambda command: command[0])
def test_questions_write_nothing(demo, command):
    def state():
        return {path: path.stat().st_mtime_ns for path in (demo.root, *demo.root.rglob("*"))}

    before = state()
    demo.output(*command, input="build.sh\n")
    assert state() == before


def test_closed_pipe(demo):
    reading, writing = os.pipe()
    os.close(reading)
    with start(demo, "scan", stdout=writing) as process:
        os.close(writing)
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(
    ("redirection", "message"),
    [
        (">/dev/full", "error: cannot write the output: No space left on device\n"),
        (">&-", "error: cannot write the output: stdout is closed\n"),
        (">/dev/full 2>&1", ""),
        (">/dev/null 2>/dev/full", ""),
        (">&- 2>&-", ""),
    ],
)
def test_output_that_cannot_be_written_is_no_finding(demo, redirection, message):
    demo.operator("math/typo", add("ascend95"))
    done = demo.call("sh", "-c", f"exec opscan check math/typo {redirection}")
    assert (done.returncode, done.stderr) == (2, message)


def test_a_closed_stderr_changes_no_answer(demo):
    done = demo.call("sh", "-c", "exec opscan check math/lerp 2>&-")
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM), (signal.SIGHUP, -signal.SIGHUP)]
)
def test_a_signal_ends_it_quietly(demo, number, status):
    os.mkfifo(demo.root / "changes")
    default_handler = lambda: signal.signal(number, signal.SIG_DFL)  # noqa: E731 - a background job ignores it
    with (
        start(demo, "affected", "-f", "changes", preexec_fn=default_handler) as process,
        open(demo.root / "changes", "w"),
    ):
        process.send_signal(number)
        assert (process.stderr.read(), process.wait()) == (b"", status)


def test_progress_shows_only_once_work_is_slow(tmp_path):
    with open(tmp_path / "terminal", "w", newline="") as stream:
        with TerminalProgress(stream) as quick:
            quick("Quick", 1, 2)
        with TerminalProgress(stream, quiet_seconds=0) as slow:
            slow("Slow", 1, 2)
    shown = (tmp_path / "terminal").read_bytes().decode()
    assert "Quick" not in shown
    assert shown.endswith(" 1/2\r\x1b[K")


def test_version_and_completion(demo):
    assert demo.output("--version").startswith("opscan, version ")
    asked = {"_OPSCAN_COMPLETE": "bash_complete", "COMP_WORDS": "opscan gen-", "COMP_CWORD": "1"}
    assert demo.lines(env=asked) == ["plain,gen-ci-cmd", "plain,gen-ops-soc"]
