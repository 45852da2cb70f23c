"""The truth about a definition: what happens when g++ compiles it and it runs."""

import subprocess
from pathlib import Path

SDK = Path(__file__).parent / "sdk"


def run_definitions(files, scratch, defines=()):
    """The config of each SoC of each type. The files become one unit, so their names must not clash."""
    unit, program = scratch / "unit.cpp", scratch / "recorder"
    unit.write_text("".join(f'#include "{file}"\n' for file in (*files, SDK / "recorder_main.cpp")))
    command = ["g++", "-std=c++17", "-w", f"-I{SDK}", *(f"-D{define}" for define in defines), unit, "-o", program]
    compiled = subprocess.run(command, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr[:3000]
    recorded = {}
    for line in subprocess.run([program], capture_output=True, text=True, check=True).stdout.splitlines():
        if line.startswith("recorded "):
            _, name, *registration = line.split()
            recorded.setdefault(name, {}).update([registration] if registration else [])
    return recorded
