"""The truth about signatures: what the recording stand-in prints when g++ compiles definitions with it."""

import json
import subprocess
from pathlib import Path

SDK = Path(__file__).parent / "sdk"


def run_signatures(files, scratch, defines=()):
    """The `type`, `attributes` and `socs` of each definition as `show --format json` has them, by type."""
    unit, program = scratch / "signatures.cpp", scratch / "signatures"
    unit.write_text("".join(f'#include "{file}"\n' for file in (*files, SDK / "signature_main.cpp")))
    macros = [f"-D{define}" for define in defines]
    command = ["g++", "-std=c++17", "-w", f"-I{SDK}", *macros, unit, "-o", program]
    compiled = subprocess.run(command, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr[:3000]
    lines = subprocess.run([program], capture_output=True, text=True, check=True).stdout.splitlines()
    definitions = [json.loads(line.partition(" ")[2]) for line in lines if line.startswith("signature ")]
    return {definition["type"]: definition for definition in definitions}
