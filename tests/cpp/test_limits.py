"""Each limit trips with a problem that names it, within a cap on memory, and the other operators are answered."""

import resource

import pytest

from opscan import limits
from opscan.model import Repository
from opscan.tree.disk import DiskTree
from tests.support.tree import add, definition

ADD = add("ascend950")
PAST_A_LIMIT = {
    "file size": definition(ADD) + " " * 3_000_000,
    "directives": "#\n" * 60_000 + definition(ADD),
    "include depth": '#include "huge_def.cpp"\n' + definition(ADD),
    "preprocessed size": '#include "table.h"\n' * 100 + definition(ADD),
    "macro expansion": "".join(f"#define M{n} M{n + 1} M{n + 1}\n" for n in range(60)) + definition("M0;" + ADD),
    "nesting": definition("{" * 1000 + ADD + "}" * 1000),
    "combinations": definition("int n = 0;\n" + "".join(f"#ifdef M{n}\nn++;\n#endif\n" for n in range(30)) + ADD),
    "evaluation": definition("for (;;) " + ADD),
    "parsing": definition("a < " * 500_000 + ADD),
    "parsing and searching": definition("for (;;) { auto f = [&] { " + "x; " * 50_000 + "};" + ADD + "}"),
    "parsing and searching code": "".join(f"void f{n}() {{ f{n + 1}(); }}\n" for n in range(5000))
    + definition("for (;;) { f0();" + ADD + "}"),
}
# Patterns and tables that would take quadratic time or exponential room if written carelessly.
ODD = {
    "blanks": "namespace" + " " * 200_000 + "?;" + definition(ADD),
    "growing condition": definition("int x = V; for (int i = 0; i < 100; i++) x = x + x; if (x) " + ADD),
    "open string": definition('"' + '\\"' * 100_000 + "\n;" + ADD),
    "hints": definition(ADD) + "// opscan: socs=ascend950\n" * 50_000,
}


def scan_beside_a_sound_operator(tree, text):
    tree.operator("math/sound", ADD)
    tree.write("math/huge/op_host/huge_def.cpp", text)
    tree.write("math/huge/op_host/table.h", "int a; " * 20_000)
    done = tree.spawn(
        "supports", "--soc", "950", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30,) * 2)
    )
    assert "sound" in done.stdout.split()
    return done


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_limit_is_named(tree, name):
    done = scan_beside_a_sound_operator(tree, PAST_A_LIMIT[name])
    assert done.returncode == 3
    assert f"past the limit on {name}" in done.stderr


def test_the_clock_is_a_backstop(tree, monkeypatch):
    monkeypatch.setattr(limits, "SCAN_SECONDS", 0.01)
    tree.operator("math/endless", "for (;;) " + ADD)
    scan = Repository(DiskTree(tree.root)).scanner.scan("math/endless/op_host/endless_def.cpp")
    assert [problem.message for problem in scan.problems] == ["past the limit on processor time (0.01 seconds)"]


@pytest.mark.parametrize("name", ODD)
def test_odd_file_stays_within_the_limits(tree, name):
    done = scan_beside_a_sound_operator(tree, ODD[name])
    if name == "growing condition":
        assert done.returncode == 3
        assert "huge_def.cpp:5: problem: cannot tell whether this call registers ascend950" in done.stderr
    else:
        assert (done.stdout.split(), done.stderr) == (["huge", "sound"], "")
