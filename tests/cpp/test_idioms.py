"""The definitions in idioms/. In each, `T` is the class and `@(x)` registers x; `whole` replaces the class."""

import re
from pathlib import Path

import pytest

from opscan.tree.local import read_toml
from tests.cpp.test_against_compiler import BUILDS, holds
from tests.support.compiler import run_definitions
from tests.support.tree import Tree

FOLLOWED, CONDITIONAL, REPORTED = (
    read_toml(str(Path(__file__).parent / "idioms" / f"{name}.toml"), "cases")
    for name in ("followed", "conditional", "reported")
)


def source(name, before="", members="", body="", after="", whole=None):
    own = (
        f"class T : public OpDef {{ public:\nexplicit T(const char* name) : OpDef(name) {{\n{body}\n}}\n{members}\n}};"
    )
    code = re.sub(r"\bT\b", f"Op_{name}", whole or f"{before}\n{own}\nOP_ADD(T);\n{after}")
    code = code.replace("@(", "this->AICore().AddConfig(")
    return f'#include "op_common/op_host/util/op_arch_helper.h"\nnamespace ops::in_{name} {{\n{code}\n}}\n'


def scan(directory, cases, status):
    tree = Tree(directory)
    files = [tree.write(f"{name}.cpp", source(name, **parts)) for name, parts in cases.items()]
    return files, tree.json("scan", ".", status=status)


@pytest.mark.parametrize(
    ("cases", "builds"), [(FOLLOWED, [{}]), (CONDITIONAL, BUILDS)], ids=["followed", "conditional"]
)
def test_agrees_with_the_compiler(tmp_path, cases, builds):
    files, found = scan(tmp_path / "sources", cases, status=0)
    for build in builds:
        recorded = run_definitions(files, tmp_path, [f"{name}={value}" for name, value in build.items()])
        assert len(recorded) == len(cases)
        assert {name: set(configs) for name, configs in recorded.items()} == {
            each["type"]: {one["soc"] for one in each["registrations"] if holds(one["condition"], build)}
            for each in found["definitions"]
        }


def test_the_rest_is_reported(tmp_path):
    _, found = scan(tmp_path, REPORTED, status=3)
    assert {each["file"] for each in found["problems"]} == {f"{name}.cpp" for name in REPORTED}
