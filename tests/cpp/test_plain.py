"""The reader of plain definitions must agree with the evaluator, or decline."""

import random

import pytest

from opscan import limits
from opscan.cpp.opdef.evaluation import evaluate
from opscan.cpp.opdef.plain import read_plain
from opscan.cpp.opdef.prune import prune
from opscan.cpp.parse import syntax
from opscan.cpp.preprocess.conditions import Undecided
from opscan.cpp.preprocess.preprocessor import Allowance, DoesNotCompile, Preprocessor
from opscan.cpp.text.lexer import BrokenSource, lex
from tests.cpp.mutation import mutate
from tests.cpp.test_fuzz import COUNT, SEED
from tests.support.tree import add, by_arch, definition

STATEMENTS = [
    'const char* names[] = {"a", "b"}; for (const char* name : names) { this->Input(name).ParamType(REQUIRED); }',
    add("ascend950"),
    add("ascend910b", config="config"),
    by_arch("DAV_2201"),
    by_arch("DAV_3510", config="config").replace(", ", ",\n"),
    'AICore().SetTiling(optiling::Tile)\n.AddConfig("ascend310p")\n.AddConfig(\n"kirinx90");',
    'this->AICore().AddConfig("ascend910"); // opscan: socs=dav_3510\n',
    'ADD("ascend310b");',
    "OpAICoreConfig config;",
    "OpAICoreConfig made = MakeConfig();",
    'config.DynamicRankSupportFlag(true).ExtendCfgInfo("opFile.value", "op");',
    'this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_BF16});',
    "this->SetInferShape(ge::Infer).SetInferDataType(ge::InferType);",
    "Describe();",
    "this->AddMore(\n);",
    "static constexpr float kEpsilon = 1e-5f;",
    'Types types({{"x", kTypes}}); this->Output("y").DataType(types.Of("x"));',
]
DECLARATIONS = [
    'static const char* Reason() { return "AICore does not take this shape"; }\n',
    "constexpr int64_t kAxis = -1;\n",
    "static const std::vector<ge::DataType> kTypes = {ge::DT_FLOAT};\n",
    'namespace optiling { static int Tile(Context* c) { if (c) { Log("}"); } return 0; } }\n',
    "using namespace ge;\n",
    "struct Types { template <class T> int Of(T) const { for (int i = 0; i < 3; ++i) {} return 1; } };\n",
]
GETTER = "private:\nOpAICoreConfig MakeConfig() const { OpAICoreConfig c; c.DynamicFormatFlag(true); return c; }"
DESCRIBE = 'void Describe() { for (auto name : {"a", "b"}) { this->Input(name); } }'
SECOND_INSTANCE = (
    'static int done = [](const char* n) { Op op(n); Keep(op.AICore().GetCheckSupport()); return 0; }("Op");'
)


def plain_definition(rng):
    before = "#define ADD(soc) AICore().AddConfig(soc)\n" + "".join(rng.sample(DECLARATIONS, rng.randrange(4)))
    body = "\n".join(rng.sample(STATEMENTS, rng.randrange(7)))
    members = f"{GETTER}\n{DESCRIBE}"
    if "AddMore" in body:
        members += f"\nvoid AddMore() {{\n{rng.choice(STATEMENTS[:7])}\n}}"
    return definition(body, before=before, members=members, after=rng.choice(["", SECOND_INSTANCE]))


def is_read_plainly(text, doubted=None):
    """Also checks that the evaluator agrees, to the order and the place of each call.

    A text in which the evaluator finds the same calls, but also a problem, is added to `doubted`.
    """
    try:
        unit = Preprocessor(None, {}, {}, Allowance()).run("/op_def.cpp", lex(text))
    except (BrokenSource, DoesNotCompile, Undecided, limits.LimitExceeded):
        return False
    found = read_plain(unit, prune(unit.text))
    if found is not None:
        evaluated = evaluate(unit, prune(unit.text), {}, Allowance(), is_extension=False)
        if evaluated.problems and syntax.parse(syntax.encode(unit.text)).has_error:
            # The error is in code that has no means to register, which only this reader can prove.
            assert unit.hints or len(found.calls) == unit.text.count("AddConfig"), text
        elif evaluated.problems and doubted is not None:
            assert list(found.calls) == list(evaluated.calls), text
            doubted.append(text)
        else:
            assert (found, list(found.calls)) == (evaluated, list(evaluated.calls)), text
    return found is not None


def test_plain_definitions_are_read():
    rng = random.Random(SEED)
    assert all(is_read_plainly(plain_definition(rng)) for _ in range(200))


def test_mutants_are_read_alike_or_declined():
    rng = random.Random(SEED)
    doubted = []
    read = sum(is_read_plainly(mutate(plain_definition(rng), rng), doubted) for _ in range(COUNT * 5))
    # A few mutants parse but do not compile, such as one that passes a class as an argument.
    assert len(doubted) <= COUNT // 300, doubted
    assert COUNT // 5 < read < COUNT * 4


@pytest.mark.parametrize(
    "parts",
    [
        {"body": "return;" + add("a")},
        {"body": "if (false) " + add("a")},
        {"body": "OpAICoreConfig c = Elsewhere();", "members": "OpAICoreConfig Elsewhere();"},
        {"body": "Elsewhere(*this);"},
        {"body": "ADD_ALL;"},
        {"body": "ADD_ALL();"},
        {"body": "", "members": f"void Unused() {{ {add('a')} }}"},
        {"body": "Outer();", "members": f"void Outer() {{ Inner(); }} void Inner() {{ {add('a')} }}"},
        {
            "body": "More(); int n = Count();",
            "members": f"void More() {{ {add('a')} }} int Count() {{ More(); return 1; }}",
        },
        {"body": "More();", "members": f"void More() {{ return; {add('a')} }}"},
        {"body": 'ADD_FOR("ascend950")\nint n = 0;'},
        {"body": "[] { throw 1; }();" + add("a")},
        {"body": "", "members": f"OpAICoreConfig Unused() {{ OpAICoreConfig c; {add('a')} return c; }}"},
        {"body": by_arch("DAV_3510"), "before": "constexpr auto DAV_3510 = NpuArch::DAV_2201;\n"},
        {"body": 'this->SetInferShape(f).AddConfig("a");'},
        {"body": "", "after": "REGISTER_OP_AICORE_CONFIG(Op, a, Make);"},
    ],
)
def test_near_misses_are_declined(parts):
    assert not is_read_plainly(definition(**parts))


def test_plain_definitions_do_not_load_the_parser(tree):
    tree.operator("math/op", add("ascend950"))
    imports = tree.spawn("supports", "--soc", "950", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "opscan.cpp.opdef.plain" in imports
    assert "tree_sitter" not in imports
