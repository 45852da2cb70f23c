"""Each of the SDK's rules, with the value that is due. The C++ stand-in must give the same."""

import pytest

from tests.support.signatures import run_signatures
from tests.support.tree import Tree, camel

PRELUDE = """
const ge::DataType F16 = ge::DT_FLOAT16, F32 = ge::DT_FLOAT, I8 = ge::DT_INT8, I32 = ge::DT_INT32;
const ge::Format ND = ge::FORMAT_ND, NZ = ge::FORMAT_FRACTAL_NZ;
OpAICoreConfig config;
"""
SHORT = {"float16": "f16", "float32": "f32", "int8": "i8", "int32": "i32", "FRACTAL_NZ": "NZ"}

# The calls, and then each parameter as "name presence: types / formats". A presence of "required" is left out.
PARAMETERS = {
    "columns": (
        'Input("x").DataType({F16, F32}).Format({ND, NZ}); Output("y").DataType({I8, I8}).Format({ND, ND});',
        ["x: f16 f32 / ND NZ", "y: i8 i8 / ND ND"],
    ),
    "a repeated name continues its parameter": (
        'Input("x").DataType({F16}); Input("w").DataType({I8}); Input("x").ParamType(OPTIONAL).DataType({F32});',
        ["x optional: f32 / ND", "w: i8 / ND"],
    ),
    "lists multiply and the last varies fastest": (
        'Input("x").DataTypeList({F16, F32}); Output("y").DataTypeList({I8}).FormatList({ND, NZ});',
        ["x: f16 f16 f32 f32 / ND ND ND ND", "y: i8 i8 i8 i8 / ND NZ ND NZ"],
    ),
    "the column is the outermost loop": (
        'Input("x").DataTypeList({I8, I32}); Output("y").DataType({F16, F32});',
        ["x: i8 i32 i8 i32 / ND ND ND ND", "y: f16 f16 f32 f32 / ND ND ND ND"],
    ),
    "a column of one is not repeated": (
        'Input("x").DataType({F16, F32}).Format({ND}); Output("y").DataTypeList({I8, I32});',
        ["x:  / ", "y: i8 i32 / "],
    ),
    "a list after a column is ignored": ('Input("x").DataType({F16}).DataTypeList({F32});', ["x: f16 / ND"]),
    "a column after a list is ignored": ('Input("x").DataTypeList({F16}).DataType({F32});', ["x: f16 / ND"]),
    "a list with a repeat is ignored": ('Input("x").DataTypeList({I8}).DataTypeList({F16, F16});', ["x: i8 / ND"]),
    "an empty column is ignored": ('Input("x").DataType({I8}).DataType({});', ["x: i8 / ND"]),
    "a column must be as long as its query list": (
        'Input("x").DataTypeForBinQuery({I8}).DataType({I32}).DataType({F16, F32});',
        ["x: i32 / ND"],
    ),
    "a scalar is always ND": (
        'Input("x").DataType({F16, F32}); Input("s").Scalar().DataType({I8, I32}).Format({NZ});',
        ["x: f16 f32 / ND ND", "s: i8 i32 / ND ND"],
    ),
    "a value dependency is always ND": (
        'Input("x").DataType({I8}).FormatList({NZ, ND}).ValueDepend(OPTIONAL);',
        ["x: i8 / ND"],
    ),
    "another option clears a value dependency": (
        'Input("x").DataType({I8}).Format({NZ}).ValueDepend(REQUIRED).ValueDepend(IGNORE);',
        ["x: i8 / NZ"],
    ),
    "to a type": (
        'Input("x").DataType({F16, F32}); Input("s").ScalarList().To(I8).DataTypeList({F16, I32});',
        ["x: f16 f32 / ND ND", "s: i8 i8 / ND ND"],
    ),
    "to an input": (
        'Input("s").Scalar().To("x"); Input("x").DataTypeList({F16, F32});',
        ["s: f16 f32 / ND ND", "x: f16 f32 / ND ND"],
    ),
    "to before scalar is ignored": ('Input("s").To(I8).Scalar().DataType({F16});', ["s: f16 / ND"]),
    "a scalar output is not expanded": (
        'Input("x").DataTypeList({F16, F32}); Output("y").Scalar().DataType({I8});',
        ["x: f16 f32 / ND ND", "y: i8 / "],
    ),
    "follow a column": (
        'Input("x").DataType({F16, F32}).Format({ND, NZ}); Output("x").Follow("x");',
        ["x: f16 f32 / ND NZ", "x: f16 f32 / ND NZ"],
    ),
    "follow a list": (
        'Input("x").DataTypeList({F16, F32}).FormatList({NZ}); Output("y").Follow("x", FollowType::DTYPE);',
        ["x: f16 f32 / NZ NZ", "y: f16 f32 / ND ND"],
    ),
    "follow a chain": (
        'Input("x").DataTypeList({F16, F32}); Input("w").Follow("x"); Output("y").Follow("w");',
        ["x: f16 f32 / ND ND", "w: f16 f32 / ND ND", "y: f16 f32 / ND ND"],
    ),
    "follow a chain of another kind": (
        'Input("x").DataType({I8}); Input("w").Follow("x"); Output("y").Follow("w", FollowType::DTYPE);',
        ["x: i8 / ND", "w: i8 / ND", "y:  / ND"],
    ),
    "follow a later follower": (
        'Input("a").Follow("b"); Input("b").Follow("c"); Input("c").DataType({I8});',
        ["a:  / ND", "b: i8 / ND", "c: i8 / ND"],
    ),
    "follow an output": ('Output("a").DataType({I8}); Output("b").Follow("a");', ["a: i8 / ND", "b:  / ND"]),
    "a config makes an optional input required": (
        'Input("x").ParamType(OPTIONAL).DataType({F16}); config.Input("x").DataType({F32});',
        ["x: f32 / ND"],
    ),
    "a config does not inherit formats": (
        'Input("x").DataType({F16}).Format({NZ}); config.Input("x").DataType({F32});',
        ["x: f32 / "],
    ),
    "a config does not inherit types": ('Input("x").DataType({F16}); config.Input("x").Format({NZ});', ["x:  / NZ"]),
    "a config adds a parameter": (
        'Input("x").DataType({F16}); config.Input("z").ParamType(DYNAMIC).DataType({I8});',
        ["x: f16 / ND", "z dynamic: i8 / ND"],
    ),
    "a follower of a column keeps the definition's": (
        'Input("x").DataType({F16}); Output("y").Follow("x"); config.Input("x").DataType({F32});',
        ["x: f32 / ND", "y: f16 / ND"],
    ),
    "a follower of a list gets the config's": (
        'Input("x").DataTypeList({F16}); Output("y").Follow("x"); config.Input("x").DataTypeList({I8, I32});',
        ["x: i8 i32 / ND ND", "y: i8 i32 / ND ND"],
    ),
    "follow does nothing in a config": (
        'Input("x").DataType({F16}); Output("y").DataType({I8}); config.Output("y").Follow("x");',
        ["x: f16 / ND", "y:  / ND"],
    ),
    "names that the SDK lacks": (
        'Input("x").DataType({ge::DT_VARIANT}).Format({ge::FORMAT_FRACTAL_ZZ});',
        ["x: unknow / UNKNOWN"],
    ),
}

# The calls on an attribute, and then its type, whether it is required, and its default.
ATTRIBUTES = {
    "new": ("", ("bool", True, None)),
    "required has no default": (".Int(3)", ("int", True, None)),
    "optional for good": (".AttrType(OPTIONAL).AttrType(REQUIRED).Int(-3)", ("int", False, -3)),
    "no value": (".AttrType(OPTIONAL).String()", ("str", False, "")),
    "each type keeps its default": (".AttrType(OPTIONAL).Int(3).Float(1).Int()", ("int", False, 3)),
    "six digits": (".AttrType(OPTIONAL).Float(0.00001234567)", ("float", False, 1.23457e-05)),
    "a float as an int": (".AttrType(OPTIONAL).Int(2.9)", ("int", False, 2)),
    "an int as a bool": (".AttrType(OPTIONAL).Bool(2)", ("bool", False, True)),
    "list": (".AttrType(OPTIONAL).ListBool({true, false})", ("listBool", False, [True, False])),
    "list of lists": (".AttrType(OPTIONAL).ListListInt({{1, 2}, {3}})", ("listListInt", False, [[1, 2], [3]])),
}

FLAGS = {
    "a plain config has none": ("", {}),
    "the last value wins": (
        'config.DynamicFormatFlag(true).ExtendCfgInfo("a", "b").ExtendCfgInfo("dynamicFormat.flag", "no");',
        {"dynamicFormat.flag": "no", "a": "b"},
    ),
    "a config for a SoC has six": (
        'config = OpAICoreConfig("any"); config.PrecisionReduceFlag(false);',
        {
            "dynamicCompileStatic.flag": "true",
            "dynamicFormat.flag": "true",
            "dynamicRankSupport.flag": "true",
            "dynamicShapeSupport.flag": "true",
            "needCheckSupport.flag": "false",
            "precision_reduce.flag": "false",
        },
    ),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    """For each case, the definition as opscan gives it and as the stand-in does."""
    bodies = {title: calls for title, (calls, _) in (PARAMETERS | FLAGS).items()}
    bodies |= {title: f'Attr("a"){calls};' for title, (calls, _) in ATTRIBUTES.items()}
    names = {title: f"op{number}" for number, title in enumerate(bodies)}
    tree = Tree(tmp_path_factory.mktemp("sources"))
    files = [
        tree.operator(f"math/{names[title]}", f'{PRELUDE}{body}\nAICore().AddConfig("ascend950", config);')
        for title, body in bodies.items()
    ]
    shown = {definition["type"]: definition for definition in tree.json("show")["definitions"]}
    compiled = run_signatures(files, tmp_path_factory.mktemp("build"))
    return {title: (shown[camel(name)], compiled[camel(name)]) for title, name in names.items()}


def summary(parameter):
    def shortened(names):
        return " ".join(SHORT.get(name, name) for name in names)

    title = f"{parameter['name']} {parameter['presence']}".removesuffix(" required")
    return f"{title}: {shortened(parameter['dtypes'])} / {shortened(parameter['formats'])}"


@pytest.mark.parametrize("title", PARAMETERS)
def test_parameters(answers, title):
    for definition in answers[title]:
        signature = definition["socs"]["ascend950"]
        assert list(map(summary, signature["inputs"] + signature["outputs"])) == PARAMETERS[title][1]


@pytest.mark.parametrize("title", ATTRIBUTES)
def test_attributes(answers, title):
    for definition in answers[title]:
        [attribute] = definition["attributes"]
        assert (attribute["type"], attribute["required"], attribute["default"]) == ATTRIBUTES[title][1]


@pytest.mark.parametrize("title", FLAGS)
def test_flags(answers, title):
    for definition in answers[title]:
        assert definition["socs"]["ascend950"]["flags"] == FLAGS[title][1]
