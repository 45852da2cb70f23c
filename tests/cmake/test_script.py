"""What one run tells about variables: the right value where it can, and otherwise the place of the cause."""

import pytest

from opscan.cmake import Opaque, Script
from opscan.tree.disk import DiskTree


def run(tree, text, **options):
    tree.write("op/CMakeLists.txt", text)
    script = Script(DiskTree(tree.root), {"record"}, **options)
    script.run_file("op/CMakeLists.txt")
    return script


def recorded(tree, text, **options):
    """The arguments of `record(${X})` after the text."""
    script = run(tree, text + "\nrecord(${X})", **options)
    assert not script.errors
    (invocation,) = script.invocations
    return invocation.arguments


@pytest.mark.parametrize(
    "text",
    [
        "set(X right)\nunset(X CACHE)",
        "set(X right)\nunset(X PARENT_SCOPE)",
        "set(X right)\nset(X wrong PARENT_SCOPE)",
        'set(X wrong)\nset(X right CACHE INTERNAL "")',
        'set(X right CACHE INTERNAL "")\nset(X wrong)\nunset(X)',
        'set(X right CACHE STRING "")\nset(X wrong CACHE STRING "")',
        'function(f)\nset(X right CACHE INTERNAL "")\nendfunction()\nf()',
        "function(f out)\nset(${out} right PARENT_SCOPE)\nendfunction()\nf(X)",
        "macro(m)\nreturn()\nendmacro()\nfunction(f)\nm()\nset(X wrong PARENT_SCOPE)\nendfunction()\nset(X right)\nf()",
        "macro(m)\nlist(APPEND X ${ARGN})\nendmacro()\nm(right)",
        "foreach(name wrong right)\nset(X ${name})\nendforeach()",
        "string(TOLOWER RIGHT X)",
        "if(SWITCH)\nset(X right)\nelse()\nset(X right)\nendif()",
        "if(SWITCH)\nset(X wrong)\nreturn()\nendif()\nlist(APPEND X right)",
        "list(APPEND X right right)\nlist(REMOVE_DUPLICATES X)",
        "get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)\nset(${name}_dir right)\nset(X ${op_dir})",
        'set(P ${CMAKE_CURRENT_SOURCE_DIR}/a)\nif(P MATCHES "/op/" AND NOT P MATCHES "/b$")\nset(X right)\nendif()',
        "add_subdirectory(child)",
        "set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/modules)\ninclude(Helper)",
    ],
)
def test_the_right_value(tree, text):
    tree.write("op/child/CMakeLists.txt", "set(X right PARENT_SCOPE)\nset(X wrong)")
    tree.write("modules/Helper.cmake", "set(X right)\nreturn()\nset(X wrong)")
    assert [word.text for word in recorded(tree, text)] == ["right"]


@pytest.mark.parametrize(
    ("text", "line", "choices"),
    [
        ("\nif(FAST)\nset(X a)\nelse()\nset(X b c)\nendif()", 2, {"a", "b", "c"}),
        ('set(UNIT ${SOC})\nif("${UNIT}" STREQUAL "ascend950")\nset(X a)\nendif()', 2, {"a"}),
        ('set(SOC a CACHE STRING "")\nif(SOC STREQUAL "b")\nset(X a)\nendif()', 2, {"a"}),
        ('set(X a)\nset(X b CACHE STRING "")', 2, {"a", "b"}),
        ('cmake_minimum_required(VERSION 3.21)\nset(X a)\nset(X b CACHE INTERNAL "")', 3, {"a", "b"}),
        ("foreach(item ${GIVEN})\nlist(APPEND X a)\nendforeach()", 1, {"a"}),
        ("set(X $ENV{SOCS})", 1, None),
        ("include(Elsewhere)", 1, None),
        ("set(X a)\nexecute_process(COMMAND ls OUTPUT_VARIABLE X)", 2, None),
        ("set(X a)\nset($ENV{NAME} b)", 2, None),
        ('string(REGEX MATCH "(a)" found a)\nset(X ${CMAKE_MATCH_1})', 2, None),
    ],
)
def test_what_only_a_configure_can_tell(tree, text, line, choices):
    (value,) = recorded(tree, text)
    assert isinstance(value, Opaque)
    assert (value.file, value.line) == ("op/CMakeLists.txt", line)
    assert (value.choices and set(value.choices)) == choices


def test_the_command_line_can_be_given(tree):
    text = 'set(SOC a CACHE STRING "")\nif(SOC STREQUAL "b" AND NOT OTHER)\nset(X right)\nendif()'
    assert [word.text for word in recorded(tree, text, given={"SOC": "b"}, is_sealed=True)] == ["right"]


def test_a_word_keeps_its_place_only_on_a_straight_way(tree):
    straight, looped = recorded(tree, "set(X\nfirst)\nforeach(item second)\nlist(APPEND X ${item})\nendforeach()")
    assert (straight.line, straight.start, straight.written.text) == (2, 6, "first")
    assert (looped.line, looped.written) == (3, None)


def test_a_macro_can_be_called_with_chosen_arguments(tree):
    script = run(tree, 'macro(m)\ncmake_parse_arguments(M "" "" "A;B" ${ARGN})\nendmacro()')
    script.call("m", "A", "1", "2", "B")
    assert (script.texts("M_A"), script.texts("M_B")) == (["1", "2"], [])


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("\nif(A)\n", 2, "this if() has no endif()"),
        ("if(A)\nforeach(x a)\nendif()", 2, "this foreach() has no endforeach()"),
        ("\nendif()", 2, "this endif() closes nothing"),
        ("macro(m)\nm()\nendmacro()\nm()", 1, "past the limit on nesting"),
        ("if(A)\n" * 5000, 201, "past the limit on nesting"),
        ("while(TRUE)\nendwhile()", 1, "past the limit"),
        ("set(X a)\nforeach(i RANGE 99)\nset(X ${X}${X})\nendforeach()", 1, "past the limit"),
        ("set(X a)\nforeach(i RANGE 99)\nset(X ${X} ${X})\nendforeach()", 1, "past the limit"),
        ("set(X " + "${" * 5000 + "}" * 5000 + ")", 1, "past the limit"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_that_cannot_be_run_is_an_error(tree, text, line, message):
    (error,) = run(tree, text).errors
    assert (error.file, error.line) == ("op/CMakeLists.txt", line)
    assert message in error.message
