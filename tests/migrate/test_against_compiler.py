"""g++ must show the same config for each SoC before and after, on generated definitions."""

import os
import random
import re

import pytest

from tests.support.compiler import run_definitions
from tests.support.generator import BUILD_LEVEL, Generator

FIRST_SEED = int(os.environ.get("OPSCAN_TEST_SEED", "0"))
FAMILIES = [["ascend910b", "ascend910_93"], ["ascend950", "ascend350"], ["ascend310p"], ["ascend910"]]
SIBLING = {one: other for family in FAMILIES for one in family for other in family if one != other}
MEMBERS = """OpAICoreConfig m;
void Tune() { m.ExtendCfgInfo("note", "t"); }
static void Touch(OpAICoreConfig& x) { x.ExtendCfgInfo("note", "x"); }"""
WRAPPERS = ["{{\n{}}}\n", "if (true) {}", "if (false) {}", "#ifdef WITH_A\n{}#endif\n", "#if 1\n{}#endif\n", "/* {} */"]


def constructor(seed):
    """Calls for siblings, mostly with one config, and between them what could change that config."""
    rng = random.Random(seed)
    lines = ["OpAICoreConfig a;\nOpAICoreConfig b;\n", 'b.ExtendCfgInfo("note", "b");\nauto& core = AICore();\n']
    changes = [
        'a.ExtendCfgInfo("note", "n");',
        'b.ExtendCfgInfo("note", "n");',
        "a = b;",
        "Touch(a);",
        "Tune();",
        'Input("x");',
        "// why",
        "b = a;",
    ]
    for setup, change in [
        ("auto& r = a;", 'r.ExtendCfgInfo("note", "r");'),
        ("auto* p = &b;", 'p->ExtendCfgInfo("note", "p");'),
        ('auto f = [&] { a.ExtendCfgInfo("note", "f"); };', "f();"),
        ('#define bump b.ExtendCfgInfo("note", "d")', "bump;"),
    ]:
        if rng.random() < 0.2:
            lines.append(setup + "\n")
            changes += [change] * 3
    configs = ["", "", ", a", ", a", ", b", ", m", ', a.ExtendCfgInfo("note", "c")']
    calls = []
    for family in rng.sample(FAMILIES, rng.randint(1, 3)):
        usual = rng.choice(configs)
        socs = rng.sample(family, len(family) - (rng.random() < 0.25)) + family[:1] * (rng.random() < 0.1)
        calls += [f'.AddConfig("{soc}"{usual if rng.random() < 0.85 else rng.choice(configs)})' for soc in socs]
    if rng.random() < 0.4:
        rng.shuffle(calls)
    while calls:
        count = rng.choice([1, 1, 1, 2, 3])
        links, calls = [".SetTiling(0)"] * (rng.random() < 0.1) + calls[:count], calls[count:]
        gap = rng.choice(["", "", "\n    ", " // link\n    "])
        statement = rng.choice(["this->AICore()", "this->AICore()", "core"]) + gap + gap.join(links) + ";\n"
        lines.append(rng.choice(WRAPPERS).format(statement) if rng.random() < 0.12 else statement)
        if rng.random() < 0.4:
            lines.append(rng.choice(changes) + "\n")
    return "".join(lines) + "#undef bump"


@pytest.mark.parametrize("widen", [False, True])
def test_each_soc_keeps_its_config(tree, tmp_path, widen):
    first = FIRST_SEED + 1000 * widen
    files = [tree.operator(f"math/own{seed}", constructor(seed), members=MEMBERS) for seed in range(first, first + 60)]
    # The scanner's own test inputs add helpers, macros, loops and base classes.
    others = [entry for seed in range(first, first + 10) for entry in Generator(seed).files().items()]
    files += [each for name, text in others if (each := tree.write(f"flat/op_host/{name}", text)).suffix == ".cpp"]
    build = [f"{BUILD_LEVEL}=1", *["WITH_A"] * widen]
    before, comments = run_definitions(files, tmp_path, build), [file.read_text().count("//") for file in files]

    flags = ["--widen"] * widen
    said = tree.error("migrate", "--write", *flags, status=0)
    assert "scanning the new text" not in said
    assert sum("AddConfigByArch" in file.read_text() for file in files[:60]) > 30
    gains = re.findall(r"^widened (?:math/(\w+)|\S+ \((\w+)\)): .*; gains (.*)", said, re.MULTILINE)
    assert bool(gains) == widen
    by_name = {name.lower(): configs for name, configs in before.items()}
    for nested, flat, socs in gains:
        configs = by_name[(nested or flat).replace("_", "")]
        for soc in socs.split(", "):
            assert soc not in configs
            configs[soc] = configs[SIBLING[soc]]
    assert run_definitions(files, tmp_path, build) == before
    assert [file.read_text().count("//") for file in files] == comments
    assert tree.output("migrate", "--check", *flags) == ""
