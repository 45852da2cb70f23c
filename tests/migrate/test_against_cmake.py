"""Real cmake must pick the same tiling directories for every SoC before and after, on generated operators."""

import os
import random
import re

import pytest

from tests.migrate import macros
from tests.support.tree import add

FIRST_SEED = int(os.environ.get("OPSCAN_TEST_SEED", "0"))
OPERATORS = 60
SOCS_OF = {
    "dav_2002": ["ascend310p"],
    "dav_2201": ["ascend910b", "ascend910_93"],
    "dav_3510": ["ascend950", "ascend350"],
    "": ["ascend910_55"],
}
SOCS = [soc for socs in SOCS_OF.values() for soc in socs]
SIBLING = {soc: other for socs in SOCS_OF.values() for soc in socs for other in socs if soc != other}
TABLE = "set(ASCEND_ALL_COMPUTE_UNIT {})\nset(SOC_TO_ARCH_VALUES {})\n".format(
    " ".join(SOCS), " ".join(f'"{arch}"' for arch, socs in SOCS_OF.items() for _ in socs)
)
# A macro of the build that reads the operator's variable behind its back.
KERNEL_MACRO = """
macro(add_kernels)
  if(ASCEND_COMPUTE_UNIT IN_LIST UNITS)
    set(kernel yes)
  endif()
endmacro()
"""
PROBE = """
cmake_minimum_required(VERSION 3.16)
include(cmake/soc_arch_variables.cmake)
include(cmake/func.cmake)
function(probe name ASCEND_COMPUTE_UNIT)
  set(kernel no)
  include(math/${name}/CMakeLists.txt)
  list(REMOVE_DUPLICATES picked)
  list(SORT picked)
  message("${name} ${ASCEND_COMPUTE_UNIT} ${kernel}:${picked}")
endfunction()
file(GLOB names RELATIVE ${CMAKE_CURRENT_LIST_DIR}/math math/*)
foreach(name ${names})
  foreach(soc ${ASCEND_ALL_COMPUTE_UNIT})
    probe(${name} ${soc})
  endforeach()
endforeach()
"""


def generate_entries(rng):
    """Return the registered SoCs, and pairs of a key and a directory. Most operators are regular."""
    registered, entries = [], []
    for arch, socs in SOCS_OF.items():
        if rng.random() < (0.3 if arch else 0.9):
            continue
        chosen = socs if rng.random() < 0.6 else [rng.choice(socs)]
        usual = rng.choice("abc")
        registered += chosen
        entries += [(soc, usual if rng.random() < 0.9 else "d") for soc in chosen if rng.random() < 0.95]
        if rng.random() < 0.15:
            entries += [(soc, rng.choice("eef")) for soc in socs]
    if rng.random() < 0.4:
        rng.shuffle(entries)
    return registered, entries


def generate_cmake(rng, entries):
    def spelled(words):
        style = rng.choice(["plain", "quoted", "list", "lines"])
        if style == "list":
            return '"' + ";".join(words) + '"'
        if style == "quoted":
            return " ".join(f'"{word}"' for word in words)
        return ("\n  " if style == "lines" else " ").join(words)

    keys = spelled([key for key, _ in entries])
    directories = spelled([directory for _, directory in entries])
    if rng.random() < 0.3:
        return f"add_all_modules_sources(OPTYPE op COMPUTE_UNIT {keys} TILING_DIR {directories})\n"
    variable = rng.choice(["KEYS", "KEYS", "UNITS"])
    return (
        f"set({variable} {keys})\nset(DIRS {directories})\n"
        f"add_all_modules_sources(OPTYPE op TILING_DIR ${{DIRS}} COMPUTE_UNIT ${{{variable}}})\n"
        + rng.choice(["", "add_kernels()\n"])
    )


def picked_by_cmake(tree):
    done = tree.call("cmake", "-P", "probe.cmake")
    assert done.returncode == 0, done.stderr
    rows = [line.split() for line in done.stderr.splitlines()]
    assert len(rows) == OPERATORS * len(SOCS), done.stderr
    return {(name, soc): picked for name, soc, picked in rows}


@pytest.mark.parametrize("widen", [False, True])
@pytest.mark.parametrize("kind", ["SOCS_ONLY", "ARCHS_APART", "MIXED"])
def test_every_soc_keeps_its_tiling(tree, kind, widen):
    tree.write("cmake/soc_arch_variables.cmake", TABLE)
    tree.write("cmake/func.cmake", getattr(macros, kind) + KERNEL_MACRO)
    tree.write("probe.cmake", PROBE)
    for seed in range(FIRST_SEED, FIRST_SEED + OPERATORS):
        rng = random.Random(f"{kind} {widen} {seed}")
        registered, entries = generate_entries(rng)
        tree.operator(f"math/op{seed}", add(*registered), cmake=generate_cmake(rng, entries))
    expected = picked_by_cmake(tree)

    flags = ["--widen"] * widen
    said = tree.error("migrate", "--write", *flags, status=0)
    gains = re.findall(r"^widened math/(\w+): .*; gains (.*)", said, re.MULTILINE)
    found = picked_by_cmake(tree)
    for name, socs in gains:
        for soc in socs.split(", "):
            # Where only the kernel macro reads a gained SoC's name, its answer stays as it was.
            kernel = expected[name, soc].partition(":")[0]
            expected[name, soc] = kernel + ":" + expected[name, SIBLING[soc]].partition(":")[2]
    assert found == expected
    assert (len(gains) > 10) == widen

    texts = [file.read_text() for file in tree.root.glob("math/*/CMakeLists.txt")]
    with_archs = [text for text in texts if "dav_" in text]
    assert len(with_archs) == 0 if kind == "SOCS_ONLY" else len(with_archs) > 5
    for text in with_archs:
        assert "NPU_ARCH" in text or kind == "MIXED"
        assert "NPU_ARCH" not in text or "ascend" not in text
    assert tree.output("migrate", "--check", *flags) == ""
