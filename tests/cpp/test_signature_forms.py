"""The evaluator's signatures must be those that g++ and a run give, or else be reported."""

import random
import re

import pytest

from tests.cpp.mutation import mutate
from tests.cpp.signature_generator import SignatureGenerator
from tests.cpp.test_against_compiler import BUILDS, FIRST_SEED
from tests.cpp.test_fuzz import COUNT, FIXTURES, SEED, straight_constructor
from tests.cpp.test_idioms import read_cases, source, spelled_out
from tests.support.generator import BUILD_MACROS
from tests.support.signatures import run_signatures
from tests.support.tree import Tree

FOLLOWED = read_cases("signatures_followed")
REPORTED = read_cases("signatures_reported")
GENERATED_COUNT = 16


def by_type(definitions):
    """The output of `show`, with only the keys that the stand-in prints."""
    results = {}
    for found in definitions:
        socs = {}
        for soc, signature in found["socs"].items():
            socs[soc] = {key: signature[key] for key in ("inputs", "outputs", "flags")}
        results[found["type"]] = {"type": found["type"], "attributes": found["attributes"], "socs": socs}
    return results


def path_of(name):
    return f"math/{name}/op_host/{name}_def.cpp"


def case_source(name, case):
    """Each case registers `base` with a default config, after its own statements."""
    return source(name, **case | {"body": case.get("body", "") + '\n@("base");'})


def write_cases(tree, cases):
    tree.write("opscan.toml")
    return [tree.write(path_of(name), case_source(name, case)) for name, case in cases.items()]


@pytest.mark.parametrize("number", range(len(BUILDS)))
def test_generated_definitions(tree, tmp_path, number):
    build = BUILDS[number]
    first_seed = FIRST_SEED + number * GENERATED_COUNT
    files = []
    for seed in range(first_seed, first_seed + GENERATED_COUNT):
        (header_name, header), (_, code) = SignatureGenerator(seed).files().items()
        tree.write(f"math/op{seed}/op_host/{header_name}", header)
        files.append(tree.write(path_of(f"op{seed}"), code))
    defines = [f"{name}={value}" for name, value in build.items()]
    expected = run_signatures(files, tmp_path, defines)
    assert len(expected) == GENERATED_COUNT

    flags = [f"-D{define}" for define in defines] + [f"-U{name}" for name in BUILD_MACROS if name not in build]
    shown = by_type(tree.json("show", *flags)["definitions"])
    assert shown.keys() == expected.keys()
    for name, definition in expected.items():
        assert shown[name] == definition

    # Without the flags, a definition that has no problem must be right for this build too.
    unsettled = tree.json("show", status=3)
    doubtful = {problem["file"].split("/")[1] for problem in unsettled["problems"]}
    sure = [found for found in by_type(unsettled["definitions"]).values() if found["type"].lower() not in doubtful]
    assert len(sure) > GENERATED_COUNT // 5
    for found in sure:
        definition = expected[found["type"]]
        assert found["attributes"] == definition["attributes"]
        assert {soc: found["socs"][soc] for soc in definition["socs"]} == definition["socs"]


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    tree = Tree(tmp_path_factory.mktemp("followed"))
    files = write_cases(tree, FOLLOWED)
    return by_type(tree.json("show")["definitions"]), run_signatures(files, tmp_path_factory.mktemp("build"))


@pytest.mark.parametrize("name", FOLLOWED)
def test_is_followed(followed, name):
    shown, expected = followed
    assert shown[f"Op_{name}"] == expected[f"Op_{name}"]


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    tree = Tree(tmp_path_factory.mktemp("reported"))
    write_cases(tree, REPORTED)
    return tree.json("show", status=3)


@pytest.mark.parametrize("name", REPORTED)
def test_is_reported_at_its_line_and_leaves_the_rest(reported, name):
    case = REPORTED[name]
    lines = case_source(name, case).splitlines()
    line_start = spelled_out(case["line"], name)
    messages = [
        problem["message"]
        for problem in reported["problems"]
        if problem["file"] == path_of(name) and lines[problem["line"] - 1].startswith(line_start)
    ]
    assert case["problem"] in "\n".join(messages)
    socs = by_type(reported["definitions"])[f"Op_{name}"]["socs"]
    decided = [soc for soc, signature in socs.items() if signature["inputs"] is not None]
    assert decided == case.get("decided", [])


def test_an_undecided_signature_leaves_the_socs_alone(tree):
    write_cases(tree, {name: case for name, case in REPORTED.items() if not case.get("hides_socs")})
    for found in tree.json("scan")["definitions"]:
        assert "base" in [registration["soc"] for registration in found["registrations"]]


def test_a_config_from_another_file_counts_unless_the_constructor_replaces_it(tree, tmp_path):
    files = write_cases(tree, {"split": {"body": 'Input("x").DataType({ge::DT_FLOAT});'}})
    configs = """
        #include "register/op_def_registry.h"
        namespace ops {
        static OpAICoreConfig Half() { OpAICoreConfig c; c.Input("x").DataType({ge::DT_FLOAT16}); return c; }
        REGISTER_OP_AICORE_CONFIG(Op_split, ascend950, Half);
        REGISTER_OP_AICORE_CONFIG(Op_split, base, Half);
        }
    """
    files.append(tree.write("math/split/op_host/arch35/split_def.cpp", configs))
    shown = by_type(tree.json("show")["definitions"])
    assert shown == run_signatures(files, tmp_path)
    socs = shown["Op_split"]["socs"]
    assert [socs[soc]["inputs"][0]["dtypes"] for soc in ("ascend950", "base")] == [["float16"], ["float32"]]


def test_mutated_definitions_cause_no_crash_and_lose_no_input(tree):
    rng = random.Random(SEED)
    originals = [case_source(name, case) for name, case in (FOLLOWED | REPORTED).items()]
    samples = [re.sub(r"(?s:/\*.*?\*/)|//.*|#include.*", "", fixture) for fixture in FIXTURES]
    # Mostly the samples have a straight constructor, whose inputs the test can read. So half are of them.
    mutants = {
        path_of(f"m{number}"): mutate(rng.choice(samples if number % 2 else originals), rng) for number in range(COUNT)
    }
    for path, text in mutants.items():
        tree.write(path, text)
    shown = tree.json("show", status=3)  # This fails on a traceback or an internal error.
    doubtful_files = {problem["file"] for problem in shown["problems"]}
    checked = 0
    for found in shown["definitions"]:
        if found["file"] in doubtful_files:
            continue
        body = straight_constructor(mutants[found["file"]])
        written = set(re.findall(r'this->Input\("(\w+)"\)', body))
        for signature in found["socs"].values():
            assert written <= {parameter["name"] for parameter in signature["inputs"]}, body
            checked += len(written)
    assert checked > COUNT // 50
