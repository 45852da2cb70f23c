"""The evaluator against real cmake on generated scripts: it gives cmake's value or "cannot tell", never another."""

import random
import re
from collections import defaultdict

import pytest

from opscan.cmake.evaluator.machine import Settings
from opscan.cmake.evaluator.program import Programs
from opscan.cmake.evaluator.run import first_state, new_machine, run_text
from opscan.cmake.evaluator.unknowns import mark_in
from opscan.tree.disk import DiskTree
from tests.cmake.script_writer import SWITCHES, VARIABLES, ScriptWriter

SCRIPTS = 150
MUTANTS = 120
ODD_WORDS = ("$ENV{X}", "${UNSET}", "${CMAKE_SOURCE_DIR}/../..", "*/*", "[", "-9", "CACHE", "IN", "PARSE_ARGV", "汉")
DRIVER = """cmake_minimum_required(VERSION 3.16)
project(Scripts NONE)
function(record label value)
  file(APPEND "${CMAKE_SOURCE_DIR}/${RECORDS}" "${SCRIPT}|${label}|${value}\\n")
endfunction()
function(next_build_directory)
  get_property(count GLOBAL PROPERTY count)
  math(EXPR count "0${count} + 1")
  set_property(GLOBAL PROPERTY count ${count})
  set(BUILD_DIRECTORY b${count} PARENT_SCOPE)
endfunction()
foreach(SCRIPT IN LISTS SCRIPTS)
  foreach(name IN LISTS NAMES)
    unset(${name} CACHE)
  endforeach()
  add_subdirectory(${SCRIPT})
  foreach(name IN LISTS NAMES)
    unset(${name})
  endforeach()
endforeach()
"""


def write_scripts(tree, seed, has_switches):
    chance = random.Random(seed)
    names = [f"s{number}" for number in range(SCRIPTS)]
    for name in names:
        for file, text in ScriptWriter(chance, name, has_switches).write().items():
            is_top = file == f"{name}/CMakeLists.txt"
            tree.write(file, "set(POINTER B)\n" + text if is_top else text)
    tree.write("CMakeLists.txt", DRIVER)
    return names


def cmake_records(tree, names, switches):
    """For each script, the labels and values that it records, in their order."""
    build = "build" + "".join(switches)
    options = [f"-DSCRIPTS={';'.join(names)}", f"-DNAMES={';'.join(VARIABLES)}", *(f"-D{on}=ON" for on in switches)]
    done = tree.call("cmake", "-Wno-dev", f"-DRECORDS={build}.txt", *options, "-S", ".", "-B", build)
    assert done.returncode == 0, done.stderr[:3000]
    records = defaultdict(list)
    for line in tree.read(f"{build}.txt").split("\n")[:-1]:
        script, label, value = line.split("|")
        records[script].append((label, value))
    return records


def run(tree, name, is_open=False):
    """Each call of record() as (label, its possible values, whether it is certain). None stands for any value."""
    machine = new_machine(Programs(DiskTree(tree.root)), Settings(".", is_open), first_state(".", {}))
    helpers = "".join(f"function({helper})\nendfunction()\n" for helper in ("record", "next_build_directory"))
    run_text(machine, ".", f"{helpers}set(BUILD_DIRECTORY b)\nadd_subdirectory({name})", "CMakeLists.txt")
    calls = []
    for event in (event for visit in machine.visits for event in visit.events if event.name == "record"):
        label, value = (*event.arguments, "", "")[:2]
        readings = {text for (text,) in machine.unknowns.readings([value])}
        calls.append((label, None if any(map(mark_in, readings)) else readings, not event.doubts))
    return calls, [error for visit in machine.visits for error in (*visit.errors, *visit.unfollowed)]


def allows(possible, value):
    """Where a branch is not decided, the empty elements of a list and the order of a sorted one may be lost."""
    if possible is None or len(possible) == 1:
        return possible in (None, {value})
    return set(filter(None, value.split(";"))) <= {element for text in possible for element in text.split(";")}


def sources(tree, name):
    files = sorted(file for file in (tree.root / name).rglob("*") if file.is_file())
    return "\n".join(f"## {file}\n{file.read_text()}" for file in files)


def check(tree, name, reading, records):
    """Gives how many of cmake's records the evaluator knew exactly."""
    calls, problems = reading
    if problems:
        return 0
    by_label = defaultdict(list)
    for label, possible, _ in calls:
        by_label[label].append(possible)
    exact = 0
    for label, value in records:
        is_allowed = any(allows(possible, value) for possible in by_label[label])
        assert is_allowed, f"{label} is {value!r}, not {by_label[label]}\n{sources(tree, name)}"
        exact += {value} in by_label[label]
    for label, possible, is_certain in calls:
        is_made = any(label == made and allows(possible, value) for made, value in records)
        assert is_made or not is_certain, f"{label} is not certain\n{sources(tree, name)}"
    return exact


@pytest.mark.parametrize("seed", [1, 2])
def test_with_a_known_command_line(tree, seed):
    names = write_scripts(tree, seed, has_switches=False)
    records = cmake_records(tree, names, ())
    exact = sum(check(tree, name, run(tree, name), records[name]) for name in names)
    assert exact > 0.97 * sum(map(len, records.values()))


def test_one_open_run_covers_every_setting_of_the_switches(tree):
    names = write_scripts(tree, seed=3, has_switches=True)
    readings = {name: run(tree, name, is_open=True) for name in names}
    for switches in ((), SWITCHES[:1], SWITCHES[1:], SWITCHES):
        records = cmake_records(tree, names, switches)
        exact = sum(check(tree, name, readings[name], records[name]) for name in names)
        assert exact > 0.05 * sum(map(len, records.values()))


@pytest.mark.parametrize("is_open", [False, True])
def test_damaged_scripts_never_crash_the_evaluator(tree, is_open):
    chance = random.Random(4)
    with_errors = 0
    for _ in range(MUTANTS):
        words = re.split(r"([\s()])", ScriptWriter(chance, "s", has_switches=True).write()["s/CMakeLists.txt"])
        for _ in range(chance.randint(1, 6)):
            position = chance.randrange(len(words))
            if words[position].strip("()\n "):  # most mutants should still parse
                words[position] = chance.choice(["", *ODD_WORDS, chance.choice(words)])
        tree.write("s/CMakeLists.txt", "".join(words))
        with_errors += bool(run(tree, "s", is_open)[1])
    assert 0 < with_errors < MUTANTS * 0.8


# Each sets V, with a command that the generated scripts do not use.
RARE_COMMANDS = [
    "set(P a/b/c.tar.gz)\ncmake_path(GET P PARENT_PATH V)",
    "set(P a/b/c.tar.gz)\ncmake_path(GET P FILENAME V)",
    "set(P a/b/c.tar.gz)\ncmake_path(GET P STEM V)",
    "cmake_path(SET V NORMALIZE a/./b/../c)",
    "set(V a)\ncmake_path(APPEND V b c)",
    "set(P a)\ncmake_path(APPEND P b OUTPUT_VARIABLE V)",
    'set(V "-O2 -g")\nseparate_arguments(V)',
    'separate_arguments(V UNIX_COMMAND " -O2  -g")',
    'string(REGEX MATCH "[0-9]+" V ascend910_93)',
    'string(REGEX MATCHALL "[0-9]+" V ascend910_93)',
    "add_custom_target(t)\nset_property(TARGET t PROPERTY SOC a b)\nget_target_property(V t SOC)",
]


def test_rare_commands(tree):
    names = [f"s{number}" for number in range(len(RARE_COMMANDS))]
    for name, commands in zip(names, RARE_COMMANDS, strict=True):
        tree.write(f"{name}/CMakeLists.txt", f'{commands}\nrecord(V "${{V}}")\n')
    tree.write("CMakeLists.txt", DRIVER)
    records = cmake_records(tree, names, ())
    for name in names:
        ((label, value),) = records[name]
        assert run(tree, name) == ([(label, {value}, True)], []), sources(tree, name)
