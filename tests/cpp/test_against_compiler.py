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


def socs_in_build(definitions, build):
    """The SoCs of each type in the output of `scan`, for one setting of the build's macros."""
    socs = {}
    for definition in definitions:
        registrations = definition["registrations"]
        socs[definition["type"]] = {found["soc"] for found in registrations if holds(found["condition"], build)}
    return socs


def write_generated(tree, generators):
    """Writes the files of each generator, and returns those that g++ must compile."""
    files = []
    for generator in generators:
        files += [tree.write(name, content) for name, content in generator.files().items()]
    return [file for file in files if file.suffix == ".cpp"]


@pytest.mark.parametrize("number", range(len(BUILDS)))
def test_generated_definitions(tree, tmp_path, number):
    build = BUILDS[number]
    first_seed = FIRST_SEED + number * 100
    files = write_generated(tree, map(Generator, range(first_seed, first_seed + 40)))
    defines = [f"{name}={value}" for name, value in build.items()]
    expected = {name: set(configs) for name, configs in run_definitions(files, tmp_path, defines).items()}
    assert len(expected) == 40

    settling_flags = [f"-D{define}" for define in defines]
    settling_flags += [f"-U{name}" for name in BUILD_MACROS if name not in build]
    for flags in (settling_flags, []):
        definitions = tree.json("scan", ".", *flags)["definitions"]
        assert socs_in_build(definitions, build) == expected
        conditions = {found["condition"] for definition in definitions for found in definition["registrations"]}
        assert (conditions == {None}) == bool(flags)
