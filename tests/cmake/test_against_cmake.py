"""The reader against real cmake on generated scripts: it gives cmake's value or "cannot tell", never another."""

import random
import re
from collections import defaultdict

import pytest

from opscan.cmake import Opaque, Project, Script
from opscan.cmake.paths import matches
from opscan.tree.disk import DiskTree
from tests.cmake.script_writer import SWITCHES, VARIABLES, ScriptWriter

SCRIPTS = 150
MUTANTS = 300
ODD_WORDS = ("$ENV{X}", "${UNSET}", "${CMAKE_SOURCE_DIR}/../..", "*/*", "[", "-9", "CACHE", "IN", "PARSE_ARGV", "汉")
# This runs under `cmake -P`, and as a project, which alone has add_subdirectory().
DRIVER = """cmake_minimum_required(VERSION 3.16)
if(NOT CMAKE_SCRIPT_MODE_FILE)
  project(Scripts NONE)
endif()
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
  if(CMAKE_SCRIPT_MODE_FILE)
    block()
      include(${SCRIPT}/CMakeLists.txt)
    endblock()
  else()
    add_subdirectory(${SCRIPT})
  endif()
  foreach(name IN LISTS NAMES)
    unset(${name})
  endforeach()
endforeach()
"""


def write_scripts(tree, seed, has_switches, is_project=True):
    chance = random.Random(seed)
    names = [f"s{number}" for number in range(SCRIPTS)]
    for name in names:
        for file, text in ScriptWriter(chance, name, has_switches, is_project).write().items():
            is_top = file == f"{name}/CMakeLists.txt"
            tree.write(file, "set(POINTER B)\n" + text if is_top else text)
    tree.write("CMakeLists.txt", DRIVER)
    return names


def cmake_records(tree, names, switches, is_project=True):
    """For each script, the labels and values that it records, in their order."""
    build = "build" + "".join(switches)
    options = [f"-DSCRIPTS={';'.join(names)}", f"-DNAMES={';'.join(VARIABLES)}", *(f"-D{on}=ON" for on in switches)]
    mode = ["-S", ".", "-B", build] if is_project else ["-P", "CMakeLists.txt"]
    done = tree.call("cmake", "-Wno-dev", f"-DRECORDS={build}.txt", *options, *mode)
    assert done.returncode == 0, done.stderr[:3000]
    records = defaultdict(list)
    for line in tree.read(f"{build}.txt").split("\n")[:-1]:
        script, label, value = line.split("|")
        records[script].append((label, value))
    return records


def read(tree, name, **options):
    script = Script(DiskTree(tree.root), {"record"}, **options)
    script.run_file(f"{name}/CMakeLists.txt")
    assert not script.errors
    return script.invocations


def text_of(invocation):
    """None if the reader cannot tell."""
    value = invocation.arguments[1:]
    return None if isinstance(value[0], Opaque) else ";".join(word.text for word in value)


def allows(invocation, value):
    if text_of(invocation) is not None:
        return text_of(invocation) == value
    opaque = invocation.arguments[1]
    elements = [element for element in value.split(";") if element]
    if opaque.choices is not None:
        return set(elements) <= set(opaque.choices)
    if any("**" in glob for glob in opaque.globs):
        return True
    return all(any(matches(element, glob) for glob in opaque.globs) for element in elements)


def sources(tree, name):
    files = sorted(file for file in (tree.root / name).rglob("*") if file.is_file())
    return "\n".join(f"## {file}\n{file.read_text()}" for file in files)


def check(tree, name, invocations, records):
    """Gives how many of cmake's records the reader knew exactly."""
    by_label = defaultdict(list)
    for invocation in invocations:
        by_label[invocation.arguments[0].text].append(invocation)
    exact = 0
    for label, value in records:
        assert any(allows(call, value) for call in by_label[label]), f"{label} is {value!r}\n{sources(tree, name)}"
        exact += all(text_of(call) is not None for call in by_label[label])
    remaining = iter(records)
    for call in invocations:
        if call.is_certain:
            is_made = any(label == call.arguments[0].text and allows(call, value) for label, value in remaining)
            assert is_made, f"{call.arguments[0].text} is not certain\n{sources(tree, name)}"
    return exact


@pytest.mark.parametrize(("seed", "is_project"), [(1, True), (2, False)])
def test_with_a_known_command_line(tree, seed, is_project):
    names = write_scripts(tree, seed, has_switches=False, is_project=is_project)
    records = cmake_records(tree, names, (), is_project)
    exact = sum(check(tree, name, read(tree, name, is_sealed=True), records[name]) for name in names)
    assert exact > 0.75 * sum(map(len, records.values()))


def test_one_reading_covers_every_setting_of_the_switches(tree):
    names = write_scripts(tree, seed=3, has_switches=True)
    readings = {name: read(tree, name) for name in names}
    for switches in ((), SWITCHES[:1], SWITCHES[1:], SWITCHES):
        records = cmake_records(tree, names, switches)
        exact = sum(check(tree, name, readings[name], records[name]) for name in names)
        assert exact > 0.4 * sum(map(len, records.values()))


def test_damaged_scripts_never_crash_the_reader(tree):
    chance = random.Random(4)
    with_errors = 0
    for _ in range(MUTANTS):
        words = re.split(r"([\s()])", ScriptWriter(chance, "s", has_switches=True).write()["s/CMakeLists.txt"])
        for _ in range(chance.randint(1, 6)):
            position = chance.randrange(len(words))
            if words[position].strip("()\n "):  # most mutants should still parse
                words[position] = chance.choice(["", *ODD_WORDS, chance.choice(words)])
        tree.write("s/CMakeLists.txt", "".join(words))
        script = Project(DiskTree(tree.root)).run("s", {"record"})
        assert all(not path.pattern.startswith(("/", "../")) for path in script.paths)
        with_errors += bool(script.errors)
    assert 0 < with_errors < MUTANTS * 0.8
