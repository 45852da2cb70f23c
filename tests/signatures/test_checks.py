"""The rules about signatures. Each case is an operator of its own, and one run checks them all."""

import json

import pytest

from tests.signatures.definitions import parameter, types
from tests.support.tree import Tree, add, camel, definition

RULES = (
    "misaligned-types,ignored-description,unresolved-signature,"
    "binary-config-attributes,binary-config-parameters,missing-binary,unreachable-binary"
)
X = parameter("Input", "x", "FLOAT16 FLOAT")
CONFIG = "OpAICoreConfig config;\n"
WITH_CONFIG = add("ascend910b", config="config")

# The calls, and then each finding's rule, a text on its line, and a part of its message.
DEFINITIONS = {
    "aligned": (X + parameter("Output", "y", "INT8 INT8"), []),
    "a short column": (
        X + parameter("Input", "w", "INT8") + parameter("Output", "y", "INT8 INT8"),
        [("misaligned-types", '"w"', "w has 1 type, and x has 2 types at")],
    ),
    "a short column on its own line": (
        'this->Input("x")\n.DataType({ge::DT_INT8, ge::DT_INT4})\n.Format({ge::FORMAT_ND});\n',
        [("misaligned-types", ".Format", "x has 1 format")],
    ),
    "a config that shortens one parameter": (
        X
        + parameter("Output", "y", "INT8 INT8")
        + CONFIG
        + parameter("Input", "x", "INT8", owner="config.")
        + WITH_CONFIG,
        [("misaligned-types", "config.Input", "on ascend910b, x has 1 type, and y has 2 types")],
    ),
    "no types": (X + 'this->Output("y");\n', [("misaligned-types", '"y"', "y ends with no types")]),
    "a config without formats": (
        parameter("Input", "x", "FLOAT", ".Format({ge::FORMAT_ND})")
        + CONFIG
        + parameter("Input", "x", "INT8", owner="config.")
        + WITH_CONFIG,
        [("misaligned-types", "config.Input", "does not inherit its formats; add Format here")],
    ),
    "a list after a column": (
        X + f'this->Input("x").DataTypeList({types("INT8")});\n',
        [("ignored-description", "DataTypeList", "it has a DataType at")],
    ),
    "a follower of nothing": (
        X + parameter("Output", "y", "INT8 INT8", '.Follow("z")'),
        [("ignored-description", "Follow", "z is no input; the inputs are x")],
    ),
    "a misspelt name in a config": (
        parameter("Input", "weight", "FLOAT")
        + CONFIG
        + parameter("Input", "wieght", "INT8", owner="config.")
        + WITH_CONFIG,
        [("ignored-description", "wieght", "the definition has weight")],
    ),
    "all parameters in the config": (CONFIG + parameter("Input", "x", "INT8", owner="config.") + WITH_CONFIG, []),
    "undecided": (
        'this->Input("x").DataType(Elsewhere());\nthis->Output("y").DataType(Other());\n',
        [("unresolved-signature", "Elsewhere", "and 1 more in this file")],
    ),
}

BINARY_DEFINITION = (
    X
    + parameter("Input", "bias", "FLOAT16 FLOAT", ".ParamType(OPTIONAL)")
    + parameter("Output", "y", "FLOAT16 FLOAT")
    + 'this->Attr("axis").Int();\nthis->Attr("epsilon").Float();\n'
)


def entry(x, bias=None, y=None, attributes="axis epsilon", **more):
    """An entry whose tensors have other names than the definition's. `bias=""` is left out."""

    def tensor(dtype):
        return {"name": "any", "dtype": dtype, **more} if dtype else None

    inputs = [tensor(x), tensor(x if bias is None else bias)]
    return {"inputs": inputs, "outputs": [tensor(y or x)], "attrs": [{"name": name} for name in attributes.split()]}


HALF, SINGLE = entry("float16"), entry("float32")
BINARY_CONFIGS = {
    "complete": ([HALF, SINGLE], []),
    "float is float32": ([HALF, entry("float")], []),
    "an optional input left out": ([HALF, entry("float32", bias="")], []),
    "a nested list": ([HALF, SINGLE | {"outputs": [SINGLE["outputs"]]}], []),
    "by size": ([entry("int16", dtype_match_mode="DtypeByte"), SINGLE], []),
    "more types for the query": ([entry("float16", dtypeForBinQuery=["float16", "float32"])], []),
    "a misspelt attribute": (
        [HALF, entry("float32", attributes="axis epsilion")],
        [("binary-config-attributes", "epsilion", "has the attribute epsilion where the definition has epsilon")],
    ),
    "moved attributes": (
        [entry("float16", attributes="epsilon axis"), entry("float32", attributes="epsilon axis")],
        [("binary-config-attributes", "epsilon", "the first of 2 wrong ones, has epsilon as attribute 1")],
    ),
    "a missing attribute": (
        [HALF, entry("float32", attributes="axis")],
        [("binary-config-attributes", '"attrs"', "lacks epsilon")],
    ),
    "two more attributes": (
        [HALF, entry("float32", attributes="axis epsilon mode scale")],
        [("binary-config-attributes", "mode", "has the attributes mode, scale, and the definition has axis")],
    ),
    "a missing output": (
        [HALF, SINGLE | {"outputs": []}],
        [("binary-config-parameters", '"outputs": []', "has 0 outputs, and the definition has 1: y")],
    ),
    "an entry that is no object": (
        [HALF, SINGLE, 7],
        [("binary-config-attributes", "7", "lacks axis"), ("binary-config-parameters", "7", "has 0 inputs")],
    ),
    "a missing combination": ([HALF], [("missing-binary", "op_list", "no entry for x=y=float32")]),
    "no entries": ([], [("missing-binary", "op_list", "2 of the 2 combinations have no entry")]),
    "a size that does not match": (
        [HALF, SINGLE, entry("int8", dtype_match_mode="DtypeByte")],
        [("unreachable-binary", "int8", "has x=int8, where the definition accepts only float16 or float32")],
    ),
    "a mix of accepted types": (
        [HALF, SINGLE, entry("float16", y="float")],
        [("unreachable-binary", '"float"', "has y=float32 with x=float16, where the definition accepts only float16")],
    ),
}
EXPECTED = {title: findings for title, (_, findings) in (DEFINITIONS | BINARY_CONFIGS).items()}
NAMES = {title: f"op{number}" for number, title in enumerate(EXPECTED)}


def write_config(tree, name, soc, entries):
    text = json.dumps({"op_type": camel(name), "op_list": entries}, indent=1)
    tree.write(f"nn/{name}/op_host/config/{soc}/{name}_binary.json", "\ufeff" + text.replace("\n", "\r\n"))


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    tree = Tree(tmp_path_factory.mktemp("repository"))
    for title, (body, _) in DEFINITIONS.items():
        tree.operator(f"nn/{NAMES[title]}", body + add("ascend950"))
    for title, (entries, _) in BINARY_CONFIGS.items():
        tree.operator(f"nn/{NAMES[title]}", BINARY_DEFINITION + add("ascend950"))
        write_config(tree, NAMES[title], "ascend950", entries)
        # The build does not use the config of a SoC that is not registered.
        write_config(tree, NAMES[title], "ascend310p", [entry("int64", attributes="other")])
    return tree, tree.json("check", "--select", RULES, status=1)["findings"]


@pytest.mark.parametrize("title", EXPECTED)
def test_finding_points_at_the_line_to_change(checked, title):
    tree, all_findings = checked
    findings = [finding for finding in all_findings if finding["operator"] == f"nn/{NAMES[title]}"]
    assert [finding["rule"] for finding in findings] == [rule for rule, _, _ in EXPECTED[title]]
    for finding, (_, on_line, in_message) in zip(findings, EXPECTED[title], strict=True):
        assert on_line in tree.read(finding["file"]).splitlines()[finding["line"] - 1]
        assert in_message in finding["message"]


def test_the_definitions_query_types_choose_the_binary(tree):
    plain = parameter("Input", "x", "INT4 INT32")
    tree.operator("nn/op", plain + add("ascend950"))
    write_config(tree, "op", "ascend950", [{"inputs": [{"dtype": "int4"}]}])
    assert "no entry for x=int32" in tree.output("check", "--select", RULES)
    query = f'this->Input("x").DataTypeForBinQuery({types("INT4 INT4")});\n'
    tree.operator("nn/op", plain + query + add("ascend950"))
    assert tree.output("check", "--select", RULES) == ""


def test_each_operator_of_a_flat_project_has_its_own_config(tree):
    for name, dtype in {"first": "INT8", "second": "BOOL"}.items():
        body = parameter("Input", "x", dtype) + add("ascend950")
        tree.write(f"op_host/{name}.cpp", definition(body, type=camel(name)))
        config = {"op_type": camel(name), "op_list": [{"inputs": [{"dtype": "int8"}]}]}
        tree.write(f"op_host/config/ascend950/{name}_binary.json", json.dumps(config))
    findings = tree.json("check", "--select", RULES)["findings"]
    assert {finding["file"] for finding in findings} == {"op_host/config/ascend950/second_binary.json"}


def test_a_config_is_reported_if_it_suits_none_of_the_alternative_definitions(tree):
    for directory, dtype in {"op_host": "INT8", "op_host/arch35": "BOOL"}.items():
        body = parameter("Input", "x", dtype) + add("ascend950")
        tree.write(f"nn/op/{directory}/op_def.cpp", definition(body))

    def rules_against(dtype):
        write_config(tree, "op", "ascend950", [{"inputs": [{"dtype": dtype}]}])
        return {finding["rule"] for finding in tree.json("check", "--select", RULES)["findings"]}

    assert rules_against("int8") == rules_against("bool") == set()
    assert rules_against("int64") == {"missing-binary", "unreachable-binary"}


KEY_FILE = "nn/op/op_host/config/ascend950/op_simplified_key.ini"
KEY_MODE = "add_kernel_sources(COMPUTE_UNITS ascend950 SIMPLIFIED_KEY {})\n"


@pytest.mark.parametrize(
    ("mode", "files", "is_in_key"),
    [
        (None, {}, False),
        ("gen_placeholder", {KEY_FILE: "[Op]\ndefault=1\n"}, False),
        ("no_placeholder", {}, True),
        (None, {KEY_FILE: "[Op]\ndefault=0\n"}, False),
        (None, {KEY_FILE: "[Op]\r\ndefault=1\r\n"}, True),
        (None, {"nn/op/CMakeLists.txt": KEY_MODE.format("None")}, True),
        (None, {"nn/op/CMakeLists.txt": KEY_MODE.format("0"), KEY_FILE: "[Op]\ndefault=1\n"}, False),
    ],
)
def test_an_optional_input_counts_only_where_it_is_in_the_key(tree, mode, files, is_in_key):
    tree.operator("nn/op", BINARY_DEFINITION + add("ascend950"))
    config = {"op_type": "Op", "op_list": [entry("float16", bias="int8"), entry("float32")]}
    if mode:
        config["optional_input_mode"] = mode
    tree.write("nn/op/op_host/config/ascend950/op_binary.json", json.dumps(config))
    for path, content in files.items():
        tree.write(path, content)
    found = [finding["rule"] for finding in tree.json("check", "--select", RULES)["findings"]]
    assert found == (["missing-binary", "unreachable-binary"] if is_in_key else [])
