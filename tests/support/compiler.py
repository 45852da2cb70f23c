"""The truth about a definition: what happens when g++ compiles it and it runs."""

import atexit
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

SDK = Path(__file__).parent / "sdk"
# No definition throws, and the code for unwinding would take a quarter of the compiler's time.
_FLAGS = ("-std=c++17", "-w", "-fno-exceptions", "-fno-asynchronous-unwind-tables", f"-I{SDK}")


def run_definitions(files, scratch, defines=()):
    """The config of each SoC of each type."""
    recorded = {}
    for line in compile_and_run(files, "recorder_main.cpp", scratch, defines):
        if line.startswith("recorded "):
            _, name, *registration = line.split()
            recorded.setdefault(name, {}).update([registration] if registration else [])
    return recorded


def compile_and_run(files, main, scratch, defines):
    """The lines that the program prints. The files become one unit, so their names must not clash."""
    unit, program = scratch / "unit.cpp", scratch / "program"
    unit.write_text("".join(f'#include "{file}"\n' for file in files))
    macros = [f"-D{define}" for define in defines]
    _compile("-include", _precompiled_header(), *macros, unit, _object_file(main), "-o", program)
    return subprocess.run([program], capture_output=True, text=True, check=True).stdout.splitlines()


@cache
def _precompiled_header():
    """The stand-in takes longer to compile than most definitions do."""
    directory = Path(tempfile.mkdtemp(prefix="opscan-sdk-"))
    atexit.register(shutil.rmtree, directory)
    header = directory / "stand_in.h"
    header.write_text('#include "register/op_def_registry.h"\n')
    _compile(header, "-o", f"{header}.gch")
    return header


@cache
def _object_file(source):
    compiled = _precompiled_header().with_name(f"{source}.o")
    _compile("-include", _precompiled_header(), "-c", SDK / source, "-o", compiled)
    return compiled


def _compile(*arguments):
    done = subprocess.run(["g++", *_FLAGS, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:3000]
