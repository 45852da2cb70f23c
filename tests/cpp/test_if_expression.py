"""`#if` must hold exactly when it does for g++, or be reported."""

import os
import random
import subprocess

import pytest

from opscan.cpp.preprocess.preprocessor import Allowance, Preprocessor
from opscan.cpp.text.lexer import BrokenSource, lex

SEED = int(os.environ.get("OPSCAN_TEST_SEED", "0"))
MACROS = "#define TWO 2\n#define SUM 1 + 2\n#define TWICE(x) ((x) * 2)\n#undef NONE\n"
OPERANDS = ["0", "1", "7", "010", "0x1F", "3u", "1'000L", "'a'", "true", "TWO", "SUM", "NONE", "__cplusplus"]
OPERANDS += ["defined TWO", "defined(NONE)", "TWICE(SUM)"]
BINARY = ["||", "&&", "|", "^", "&", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "and", "or", "not_eq", "bitand"]


def expression(rng, depth):
    if depth == 0:
        return rng.choice(OPERANDS)
    first, second, third = (expression(rng, rng.randrange(depth)) for _ in range(3))
    return rng.choice(
        [
            f"{first} {rng.choice(BINARY)} {second}",
            f"{first} {rng.choice(BINARY)} {second} {rng.choice(BINARY)} {third}",
            f"({first} {rng.choice(['/', '%', '<<', '>>'])} 3)",
            f"{rng.choice(['!', '-', '+', '~', 'not', 'compl'])} {first}",
            f"{first} ? {second} : {third}",
            f"({first})",
        ]
    )


def holds(condition):
    source = lex(f"{MACROS}#if {condition}\nyes\n#endif\n")
    unit = Preprocessor(None, {}, {}, Allowance()).run("file.cpp", source)
    assert not unit.is_conditional
    return "yes" in unit.text


def test_generated_expressions():
    rng = random.Random(SEED)
    conditions = [expression(rng, 3) for _ in range(1500)]
    source = MACROS + "".join(f"#if {condition}\nyes\n#else\nno\n#endif\n" for condition in conditions)
    command = ["g++", "-std=c++17", "-w", "-E", "-P", "-x", "c++", "-"]
    answers = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout.split()
    reported = 0
    for condition, answer in zip(conditions, answers, strict=True):
        try:
            assert holds(condition) == (answer == "yes"), condition
        except BrokenSource:
            reported += 1
    assert reported < len(conditions) // 10


@pytest.mark.parametrize("condition", ["", "1 +", "(1", "1 2", "1 ? 2", '"a"', "1 / 0", "1.5"])
def test_malformed_expression_is_reported(condition):
    with pytest.raises(BrokenSource, match="cannot tell whether this #if holds"):
        holds(condition)
