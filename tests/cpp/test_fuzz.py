"""Mutated definitions: no crash, and no registration that vanishes without a problem."""

import os
import random
import re

from opscan.cpp.text.literals import LITERAL
from tests.cpp.mutation import mutate
from tests.cpp.test_idioms import CONDITIONAL, FOLLOWED, REPORTED, source
from tests.support.generator import Generator
from tests.support.tree import DEMO, FLAT

SEED = int(os.environ.get("OPSCAN_TEST_SEED", "0"))
COUNT = int(os.environ.get("OPSCAN_TEST_MUTANTS", "600"))
FIXTURES = [file.read_text("utf-8") for file in sorted([*DEMO.rglob("*_def.cpp"), *FLAT.glob("op_host/*.cpp")])]
# With none of these, a call that stands in a constructor runs.
MAY_SKIP_CODE = re.compile(r"[#\\?]|/[/*]|R\"|&&|\|\||\b(?:if|else|for|while|switch|return|goto|sizeof)\b|\[[&=\w]*\]")


def scan_mutants(tree, originals):
    rng = random.Random(SEED)
    mutants = {f"op_host/m{number}_def.cpp": mutate(rng.choice(originals), rng) for number in range(COUNT)}
    for name, text in mutants.items():
        tree.write(f"math/{name}", text)
    found = tree.json("scan", "math", status=3)  # which fails on a traceback or an internal error
    assert not [problem for problem in found["problems"] if "time (" in problem["message"]]
    return {f"math/{name}": text for name, text in mutants.items()}, found


def test_nothing_crashes_or_hangs(tree):
    idioms = [source(name, **parts) for cases in (FOLLOWED, CONDITIONAL, REPORTED) for name, parts in cases.items()]
    generated = [re.sub('#include "Op.*', "", "".join(Generator(seed).files().values())) for seed in range(30)]
    _, found = scan_mutants(tree, FIXTURES + idioms + generated)
    assert len(found["definitions"]) > COUNT // 4


def straight_constructor(text):
    """The body of the constructor of a file's one OP_ADD type, if no code in the file may skip a part of it."""
    added = re.findall(r"(?m)^OP_ADD\((\w+)\)", text)
    head = len(added) == 1 and re.search(rf"\b{added[0]}\(const char\* name\) : OpDef\(name\)\s*\{{", text)
    depth = 1
    for mark in re.finditer(rf"{LITERAL}|[{{}}]", text[head.end() :]) if head else ():
        depth += (mark[0] == "{") - (mark[0] == "}")
        if not depth:
            code = text[: head.end() + mark.start()]
            return "" if MAY_SKIP_CODE.search(code) else code[head.end() :]
    return ""


def test_no_registration_vanishes(tree):
    mutants, found = scan_mutants(tree, [re.sub(r"(?s:/\*.*?\*/)|//.*|#include.*", "", text) for text in FIXTURES])
    for problem in found["problems"]:
        mutants.pop(problem["file"], None)
    calls = 0
    for file, text in mutants.items():
        written = set(re.findall(r'AICore\(\)\.AddConfig\("(\w+)"', straight_constructor(text)))
        own = [defined for defined in found["definitions"] if defined["file"] == file]
        assert written <= {call["soc"] for defined in own for call in defined["registrations"]}, text
        calls += len(written)
    assert calls > COUNT // 20
