"""The scanner must give what g++ and a run give, on generated definitions."""

import os
import re

import pytest

from tests.support.compiler import run_definitions
from tests.support.generator import BUILD_LEVEL, BUILD_MACROS, Generator

FIRST_SEED = int(os.environ.get("OPSCAN_TEST_SEED", "0"))
BUILDS = [{BUILD_LEVEL: 0}, {BUILD_LEVEL: 1, "WITH_A": 1}, {BUILD_LEVEL: 2, "WITH_A": 1, "WITH_B": 1}]


def holds(condition, build):
    """Evaluates a condition that the scanner left open."""
    python = re.sub(r"defined\((\w+)\)", lambda match: str(match[1] in build), condition or "True")
    python = re.sub(r"!(?!=)", " not ", python).replace("&&", " and ").replace("||", " or ")
    return eval(python.strip(), {}, build)


@pytest.mark.parametrize("number", range(len(BUILDS)))
def test_generated_definitions(tree, tmp_path, number):
    build, first = BUILDS[number], FIRST_SEED + number * 100
    files = [tree.write(*each) for seed in range(first, first + 100) for each in Generator(seed).files().items()]
    defines = [f"{name}={value}" for name, value in build.items()]
    recorded = run_definitions([each for each in files if each.suffix == ".cpp"], tmp_path, defines)
    expected = {name: set(configs) for name, configs in recorded.items()}
    assert len(expected) == 100

    settled = [f"-D{each}" for each in defines] + [f"-U{name}" for name in BUILD_MACROS if name not in build]
    for flags in (settled, []):
        definitions = tree.json("scan", ".", *flags)["definitions"]
        assert expected == {
            each["type"]: {one["soc"] for one in each["registrations"] if holds(one["condition"], build)}
            for each in definitions
        }
        conditions = {one["condition"] for each in definitions for one in each["registrations"]}
        assert (conditions == {None}) == bool(flags)
