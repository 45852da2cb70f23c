"""Each limit trips with a problem that names it, within a cap on memory, and the other operators are answered."""

import resource
import sys
from functools import partial

import pytest

from opscan import limits
from opscan.model import Repository
from opscan.tree.disk import DiskTree
from tests.support.tree import add, definition

ADD = add("ascend950")
# Where a count takes a while to reach, a slow machine may run out of time first.
PAST_A_LIMIT = {
    "file size": definition(ADD) + " " * 3_000_000,
    "directives": "#\n" * 60_000 + definition(ADD),
    "include depth": '#include "huge_def.cpp"\n' + definition(ADD),
    "preprocessed size": '#include "table.h"\n' * 100 + definition(ADD),
    "macro expansion": "".join(f"#define M{n} M{n + 1} M{n + 1}\n" for n in range(60)) + definition("M0;" + ADD),
    "nesting": definition("{" * 1000 + ADD + "}" * 1000),
    "combinations|processor time": definition(
        "int n = 0;\n" + "".join(f"#ifdef M{n}\nn++;\n#endif\n" for n in range(30)) + ADD
    ),
    "parsing time|processor time": definition("a < " * 500_000 + ADD),
    "processor time": definition("for (;;) { auto f = [&] { " + "x; " * 50_000 + "};" + ADD + "}"),
}
# Patterns and tables that would take quadratic time or exponential room if written carelessly.
ODD = {
    "blanks": "namespace" + " " * 200_000 + "?;" + definition(ADD),
    "growing condition": definition("int x = V; for (int i = 0; i < 100; i++) x = x + x; if (x) " + ADD),
}
# More of that kind, for which even linear work comes near the limit on time.
LONG = {
    "open string": definition('"' + '\\"' * 100_000 + "\n;" + ADD),
    "hints": definition(ADD) + "// opscan: socs=ascend950\n" * 50_000,
}


def scan_beside_a_sound_operator(tree, text, run=None):
    tree.operator("math/sound", ADD)
    tree.write("math/huge/op_host/huge_def.cpp", text)
    tree.write("math/huge/op_host/table.h", "int a; " * 20_000)
    run = run or tree.spawn
    done = run("supports", "--soc", "950", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30,) * 2))
    assert "sound" in done.stdout.split()
    return done


@pytest.mark.parametrize("names", PAST_A_LIMIT)
def test_limit_is_named(tree, names):
    done = scan_beside_a_sound_operator(tree, PAST_A_LIMIT[names])
    assert done.returncode == 3
    assert any(f"past the limit on {name}" in done.stderr for name in names.split("|")), done.stderr


def test_endless_loop_is_stopped_by_the_step_limit(tree, monkeypatch):
    # With time to spare, only the count of steps can end this on a slow machine or a quick one.
    monkeypatch.setattr(limits, "SCAN_SECONDS", 30)
    tree.operator("math/endless", "for (;;) " + ADD)
    scan = Repository(DiskTree(tree.root)).scanner.scan("math/endless/op_host/endless_def.cpp")
    assert [problem.message for problem in scan.problems] == ["past the limit on evaluation (100,000 steps)"]


@pytest.mark.parametrize("name", ODD)
def test_odd_file_stays_within_the_limits(tree, name):
    done = scan_beside_a_sound_operator(tree, ODD[name])
    if name == "growing condition":
        assert done.returncode == 3
        assert "huge_def.cpp:5: problem: cannot tell whether this call registers ascend950" in done.stderr
    else:
        assert (done.stdout.split(), done.stderr) == (["huge", "sound"], "")


@pytest.mark.parametrize("name", LONG)
def test_long_odd_file_is_answered(tree, name):
    # This is ample for linear work on a slow machine, and far too little for quadratic work.
    patient_opscan = "from opscan import cli, limits; limits.SCAN_SECONDS = 10; cli.run()"
    done = scan_beside_a_sound_operator(tree, LONG[name], partial(tree.call, sys.executable, "-c", patient_opscan))
    assert (done.stdout.split(), done.stderr) == (["huge", "sound"], "")
