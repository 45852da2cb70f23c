"""The definitions in idioms/.

In each, `T` is the class and `@(x)` registers x. `whole` replaces the class and its OP_ADD.
"""

import re
from pathlib import Path

import pytest

from opscan.tree.local import read_toml
from tests.cpp.test_against_compiler import BUILDS, socs_in_build
from tests.support.compiler import run_definitions
from tests.support.tree import Tree


def read_cases(name):
    return read_toml(str(Path(__file__).parent / "idioms" / f"{name}.toml"), "cases")


FOLLOWED = read_cases("followed")
CONDITIONAL = read_cases("conditional")
REPORTED = read_cases("reported")


def spelled_out(code, name):
    code = re.sub(r"\bT\b", f"Op_{name}", code)
    return code.replace("@(", "this->AICore().AddConfig(")


def source(name, **case):
    code = case.get("whole") or "\n".join(
        [
            case.get("before", ""),
            "class T : public OpDef { public:",
            "explicit T(const char* name) : OpDef(name) {",
            case.get("body", ""),
            "}",
            case.get("members", ""),
            "};",
            "OP_ADD(T);",
            case.get("after", ""),
        ]
    )
    includes = '#include <limits>\n#include "op_common/op_host/util/op_arch_helper.h"'
    return f"{includes}\nnamespace ops::in_{name} {{\n{spelled_out(code, name)}\n}}\n"


def write_cases(tree, cases):
    return [tree.write(f"{name}.cpp", source(name, **case)) for name, case in cases.items()]


@pytest.mark.parametrize(
    ("cases", "builds"), [(FOLLOWED, [{}]), (CONDITIONAL, BUILDS)], ids=["followed", "conditional"]
)
def test_agrees_with_the_compiler(tree, tmp_path, cases, builds):
    files = write_cases(tree, cases)
    definitions = tree.json("scan", ".")["definitions"]
    for build in builds:
        recorded = run_definitions(files, tmp_path, [f"{name}={value}" for name, value in build.items()])
        assert len(recorded) == len(cases)
        assert socs_in_build(definitions, build) == {name: set(configs) for name, configs in recorded.items()}


@pytest.fixture(scope="module")
def problems(tmp_path_factory):
    tree = Tree(tmp_path_factory.mktemp("reported"))
    write_cases(tree, REPORTED)
    return tree.json("scan", ".", status=3)["problems"]


@pytest.mark.parametrize("name", REPORTED)
def test_is_reported_at_its_line_with_its_cause(problems, name):
    case = REPORTED[name]
    lines = source(name, **case).splitlines()
    line_start = spelled_out(case["line"], name)
    messages = [
        problem["message"]
        for problem in problems
        if problem["file"] == f"{name}.cpp" and lines[problem["line"] - 1].startswith(line_start)
    ]
    assert spelled_out(case["problem"], name) in "\n".join(messages)
