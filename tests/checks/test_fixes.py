"""`check --fix`, `--unsafe-fixes`, `--diff` and `--statistics`."""

import json
import re

import pytest

from tests.signatures.definitions import parameter
from tests.support.tree import add

OP = "math/abs"
CONFIGS = f"{OP}/op_host/config"
CONFIG, KEY = f"{CONFIGS}/ascend950/abs_binary.json", f"{CONFIGS}/ascend950/abs_simplified_key.ini"
CMAKE, OPTIONS = f"{OP}/CMakeLists.txt", "scripts/kernel/binary_config/ascendc_config.json"
BODY = parameter("Input", "x", "FLOAT") + 'this->Attr("axis").Int();\nthis->Attr("epsilon").Float();\n'
AXIS, EPSILON = '{"name": "axis",  "value": 1}', '{ "value": 0.50,\r\n"name": "epsilon" }'
MISSPELT = EPSILON.replace("epsilon", "epsilion")


def config(*attributes, type="Abs", dtype="float32"):
    attrs = ",\r\n ".join(attributes or (AXIS, EPSILON))
    entry = f'{{"inputs": [{{"dtype": "{dtype}"}}], "outputs": [], "attrs": [{attrs}]}}'
    return f'\ufeff{{"op_type" : "{type}",\r\n"op_list": [{entry}, {entry}]}}'


def files(tree):
    paths = (path for path in tree.root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(tree.root)): path.read_bytes() for path in paths}


@pytest.fixture
def abs_tree(tree):
    tree.operator(OP, BODY + add("ascend950"))
    return tree


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({CONFIG: config(type="abs")}, {CONFIG: config()}),
        ({CONFIG: config(AXIS, MISSPELT)}, {CONFIG: config()}),
        ({CONFIG: config(MISSPELT, AXIS, type="Neg")}, {CONFIG: config()}),
        ({f"{CONFIGS}/ascend950/abs_950_binary.json": config(EPSILON, AXIS)}, {CONFIG: config()}),
        ({KEY: "; [Neg]\r\n[Neg]\r\ndefault=0"}, {KEY: "; [Neg]\r\n[Abs]\r\ndefault=0"}),
    ],
)
def test_a_safe_fix_changes_only_its_bytes(abs_tree, before, after):
    tree = abs_tree
    expected = files(tree) | {path: text.encode() for path, text in after.items()}
    for path, text in before.items():
        tree.write(path, text)
    assert "(fixable with --fix)" in tree.run("check").stdout

    unfixed = files(tree)
    diff = tree.run("check", "--diff").stdout
    assert re.findall(r"^\+\+\+ b/(.*)", diff, re.MULTILINE) == list(after)
    assert files(tree) == unfixed

    assert tree.output("check", "--fix", "--strict") == ""
    assert files(tree) == expected
    assert "fixed 0 findings" in tree.run("check", "--fix").stderr


@pytest.mark.parametrize(
    "written",
    [
        {CONFIG: config(AXIS)},
        {CONFIG: config(AXIS, '{"name": "momentum"}')},
        {CONFIG: config(AXIS, AXIS)},
        {KEY: "[A]\ndefault=0\n[B]\ndefault=1\n"},
        {f"{CONFIGS}/ascend950/{name}_binary.json": config() for name in "ab"},
    ],
)
def test_what_needs_a_choice_has_no_fix(abs_tree, written):
    for path, text in written.items():
        abs_tree.write(path, text)
    before = files(abs_tree)
    done = abs_tree.run("check", "--fix", "--unsafe-fixes", "--format", "json")
    assert [finding["fix"] for finding in json.loads(done.stdout)["findings"]] == [None]
    assert files(abs_tree) == before


def test_a_fix_that_uncovers_a_warning_is_unsafe(abs_tree):
    abs_tree.write(f"{CONFIGS}/ascend950/old_binary.json", config(dtype="int8"))
    before = files(abs_tree)
    done = abs_tree.run("check", "--fix")
    assert (done.returncode, files(abs_tree)) == (1, before)
    assert "old_binary.json:1: note: not fixed, as the fix would uncover a warning" in done.stderr
    assert "fixable" not in done.stdout
    assert "[missing-binary]" in abs_tree.output("check", "--fix", "--unsafe-fixes")


def test_an_old_name_is_replaced_everywhere_but_in_the_definition(abs_tree):
    tree = abs_tree
    cmake = 'add_all_modules_sources(COMPUTE_UNIT "{0};{1}" TILING_DIR a b)\nadd_kernel_sources(COMPUTE_UNITS {0})\n'
    options = '[\n{"name": "Abs", "compute_units": ["%s"], "compile_options": {"%s": ["ascend910_95"]}}\n]'
    tree.write(CMAKE, cmake.format("ascend910_95", "mc62cm12a"))
    tree.write(f"{OP}/op_host/a/abs_tiling.cpp")
    tree.write(OPTIONS, options % ("ascend910_95", "ascend910_95"))
    tree.write(f"{CONFIGS}/ascend910_95/abs_binary.json", config())
    other = tree.operator("math/neg", add("ascend910_95"))
    definition = other.read_bytes()

    left = tree.json("check", "--fix", "--unsafe-fixes", "--select", "unknown-soc", status=1)["findings"]
    assert [finding["operator"] for finding in left] == ["math/neg"]
    assert tree.read(CMAKE) == cmake.format("ascend950", "mc62")
    assert tree.read(OPTIONS) == options % ("ascend950", "ascend950")
    assert (tree.read(CONFIG), other.read_bytes()) == (config(), definition)


def test_only_what_is_reported_is_fixed(abs_tree):
    tree = abs_tree
    tree.write(KEY, "[Neg]\n")
    tree.output("check", "--write-baseline", "accepted.json")
    tree.write(CONFIG, config(AXIS, MISSPELT, type="Neg"))
    tree.output("check", "--fix", "--baseline", "accepted.json", "--ignore", "binary-config-attributes")
    assert (tree.read(KEY), tree.read(CONFIG)) == ("[Neg]\n", config(AXIS, MISSPELT))


def test_a_linked_file_is_left_alone(abs_tree):
    target = abs_tree.write("shared/key.ini", "[Neg]\n")
    abs_tree.write(CONFIG, config())
    (abs_tree.root / KEY).symlink_to(target)
    assert "not fixed, as the file is reached through a symbolic link" in abs_tree.run("check", "--fix").stderr
    assert target.read_text() == "[Neg]\n"


def test_statistics(abs_tree):
    abs_tree.write(CONFIG, config(type="Neg"))
    abs_tree.operator("math/neg", add("ascend95", "ascend96"))
    assert abs_tree.lines("check", "--statistics", status=1) == [
        "count  rule                severity  safe fixes  unsafe fixes",
        "2      unknown-soc         error     0           0",
        "1      binary-config-type  error     1           0",
    ]
    assert abs_tree.json("check", "--statistics", "--fix", status=1)["statistics"] == [
        {"count": 2, "rule": "unknown-soc", "severity": "error", "safe_fixes": 0, "unsafe_fixes": 0}
    ]


@pytest.mark.parametrize(
    "options", ["--fix --rev HEAD", "--diff --format json", "--diff --statistics", "--statistics --format sarif"]
)
def test_options_that_contradict_each_other(abs_tree, options):
    abs_tree.commit()
    assert options.split()[0] in abs_tree.error("check", *options.split())


def test_the_given_file_may_be_renamed(abs_tree):
    misnamed = f"{CONFIGS}/ascend950/old_binary.json"
    abs_tree.write(misnamed, config())
    assert "no findings in 1 operator" in abs_tree.error("check", "--fix", misnamed, status=0)
