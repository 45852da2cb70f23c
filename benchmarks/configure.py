"""Times a configure that asks about every definition, with Opscan.cmake and with find and grep.

usage: python benchmarks/configure.py CHECKOUT [SOC...]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from timing import OPSCAN, measure, show

import opscan

START = """cmake_minimum_required(VERSION 3.16)
project(Questions NONE)
option(ENABLE_EXPERIMENTAL "As upstream declares it" OFF)
"""
BY_SEARCH = r"""
function(check_op_supported name directory soc answer)
  execute_process(
    COMMAND bash -c [[find "$1" -name "$2_def.cpp" -exec grep -l "[.]AddConfig( *\"$3\"" {} +]]
            - ${directory} ${name} ${soc}
    OUTPUT_VARIABLE files)
  string(COMPARE NOTEQUAL "${files}" "" is_found)
  set(${answer} ${is_found} PARENT_SCOPE)
endfunction()
"""
QUESTION = """check_op_supported([[{name}]] [[{directory}]] {soc} answer)
if(answer)
  string(APPEND supported [[{name} {soc};]])
endif()
"""


def main(checkout: Path, socs: list[str]) -> None:
    files = [
        file
        for operator in opscan.operators(checkout)
        for file in (checkout / operator.path).glob("op_host/**/*_def.cpp")
    ]
    questions = [
        QUESTION.format(
            name=file.name.removesuffix("_def.cpp"),
            directory=str(file).partition("/op_host/")[0],
            soc=soc,
        )
        for soc in socs
        for file in files
    ]
    module = subprocess.check_output([OPSCAN, "cmake", "--module-path"], text=True).strip()
    heads = {
        "opscan": f"set(OPSCAN_ROOT [[{checkout}]])\nset(OPSCAN_EXECUTABLE [[{OPSCAN}]])\n"
        f"include([[{module}/Opscan.cmake]])\n",
        "search": BY_SEARCH,
    }
    with tempfile.TemporaryDirectory() as scratch:
        for name, head in heads.items():
            Path(scratch, name).mkdir()
            end = 'file(WRITE answers "${supported}")\n'
            Path(scratch, name, "CMakeLists.txt").write_text(
                "".join([START, head, *questions, end])
            )
        costs = measure(
            {name: ["cmake", "-S", name, "-B", f"{name}/build"] for name in heads},
            Path(scratch),
            11,
        )
        ours, theirs = (
            set(Path(scratch, name, "answers").read_text().split(";")) for name in heads
        )
    print(
        f"{len(questions)} questions, {len(ours) - 1} supported; "
        f"the answers differ for: {sorted(ours ^ theirs)}"
    )
    show(costs, against="opscan")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or ["ascend950"])
