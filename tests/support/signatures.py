"""The truth about signatures: what the recording stand-in prints when g++ compiles definitions with it."""

import json

from tests.support.compiler import compile_and_run


def run_signatures(files, scratch, defines=()):
    """The `type`, `attributes` and `socs` of each definition as `show --format json` has them, by type."""
    lines = compile_and_run(files, "signature_main.cpp", scratch, defines)
    definitions = [json.loads(line.partition(" ")[2]) for line in lines if line.startswith("signature ")]
    return {definition["type"]: definition for definition in definitions}
