"""Which calls move, and what the new text is."""

import pytest

from tests.support.compiler import run_definitions
from tests.support.tree import add, by_arch, camel, definition

FILE = "math/op/op_host/op_def.cpp"
REGISTRY = '#include "register/op_def_registry.h"\n'
INCLUDE = '#include "op_common/op_host/util/op_arch_helper.h"\n'
CONFIG = "OpAICoreConfig c;\n"
A2, A3 = add("ascend910b", config="c"), add("ascend910_93", config="c")
ARCH = by_arch("DAV_2201", "c")
BOTH = add("ascend910b", "ascend910_93")
CALL = "opbase::ArchConfigHelper::AddConfigByArch"

MOVES = {
    "no config": (BOTH, by_arch("DAV_2201")),
    "one config": (CONFIG + A2 + A3, CONFIG + ARCH),
    "an arch of one SoC": (add("ascend310p"), by_arch("DAV_2002")),
    "another call between": (
        CONFIG + A2 + add("ascend950", config="c") + A3,
        CONFIG + ARCH + add("ascend950", config="c"),
    ),
    "registered twice alike": (CONFIG + A2 + A3 + A2, CONFIG + ARCH),
    "twice on one line": (CONFIG + A2.strip() + A2 + A3, CONFIG + ARCH),
    "another config is set between": (
        f"{CONFIG}{A2}OpAICoreConfig d = c;\nd.DynamicRankSupportFlag(true);\n{A3}",
        f"{CONFIG}{ARCH}OpAICoreConfig d = c;\nd.DynamicRankSupportFlag(true);\n",
    ),
    "changed afterwards": (
        CONFIG + A2 + A3 + "c.DynamicRankSupportFlag(true);",
        CONFIG + ARCH + "c.DynamicRankSupportFlag(true);",
    ),
    "a single call computes its config": (
        CONFIG + add("ascend310p", config="c.DynamicRankSupportFlag(true)"),
        CONFIG + by_arch("DAV_2002", "c.DynamicRankSupportFlag(true)"),
    ),
    "comments": (
        '  this->AICore().AddConfig("ascend910b"); // 一\n  // two\n  AICore().AddConfig("ascend910_93");  // 三\n',
        f"  {by_arch('DAV_2201').strip()} // 一\n  // two\n  // 三\n",
    ),
    "comments within calls": (
        'this->AICore().AddConfig(/* a */ "ascend910b" /* b */);\nAICore().AddConfig( // c\n"ascend910_93"); int x;',
        f"/* a */\n{CALL}(this->AICore(), Ops::Base::DAV_2201 /* b */);\n// c\n int x;",
    ),
    "calls in comments and strings": (
        f'// {add("ascend910")}auto s = R"(;{add("ascend910")})";\n{BOTH}',
        f'// {add("ascend910")}auto s = R"(;{add("ascend910")})";\n{by_arch("DAV_2201")}',
    ),
    "one line": (BOTH.replace("\n", " ") + "int x;", by_arch("DAV_2201").strip() + " int x;"),
    "wrapped": (
        CONFIG + 'this->AICore()\n  .AddConfig("ascend310p",\n    c);',
        CONFIG + f"{CALL}(this->AICore(), Ops::Base::DAV_2002,\n    c);",
    ),
    "chain": ('this->AICore().AddConfig("ascend910b").AddConfig("ascend910_93");\n', by_arch("DAV_2201")),
    "chain with others": (
        '  this->AICore()\n    .SetTiling(0)\n    .AddConfig("ascend910b") // b\n    .AddConfig("ascend950")\n'
        '    .SetTiling(1)\n    .AddConfig("ascend910_93"); // end',
        f"  this->AICore()\n    .SetTiling(0);\n  {by_arch('DAV_2201').strip()} // b\n"
        '  this->AICore().AddConfig("ascend950")\n    .SetTiling(1); // end',
    ),
    "reference": (
        'auto& core = AICore();\nAICore().AddConfig("ascend910b");\ncore.AddConfig("ascend910_93");',
        f"auto& core = AICore();\n{CALL}(core, Ops::Base::DAV_2201);",
    ),
    "pointer": (
        'auto* p = &AICore();\np->AddConfig("ascend310p").AddConfig("ascend950");',
        f'auto* p = &AICore();\n{CALL}(*p, Ops::Base::DAV_2002);\np->AddConfig("ascend950");',
    ),
    "within a block": (f"{{\n{BOTH}}}", f"{{\n{by_arch('DAV_2201')}}}"),
    "dead code": (f"#if 0\n{BOTH}#else\n{BOTH}#endif", f"#if 0\n{BOTH}#else\n{by_arch('DAV_2201')}#endif"),
}

CHANGE = "DynamicRankSupportFlag(true)"
STAYS = {
    "different configs": (f"{CONFIG}OpAICoreConfig d;\n{A2}{add('ascend910_93', config='d')}", "different configs"),
    "one without config": (CONFIG + A2 + add("ascend910_93"), "different configs"),
    "overridden": (CONFIG + A2 + A3 + add("ascend910b"), "registered twice"),
    "mutated": (f"{CONFIG}{A2}c.{CHANGE};\n{A3}", "line 7 may change `c`"),
    "reassigned": (f"{CONFIG}{A2}c = OpAICoreConfig();\n{A3}", "may change"),
    "mutated in another call": (CONFIG + A2 + add("ascend950", config=f"c.{CHANGE}") + A3, "may change"),
    "mutated in a block": (f"{CONFIG}{A2}{{ c.{CHANGE}; }}\n{A3}", "may change"),
    "aliased": (f"{CONFIG}auto& d = c;\n{A2}d.{CHANGE};\n{A3}", "may change"),
    "aliased by a method": (f"{CONFIG}auto& d = c.{CHANGE};\n{A2}d.{CHANGE};\n{A3}", "may change"),
    "is an alias": (f"OpAICoreConfig d;\nauto& c = d;\n{A2}d.{CHANGE};\n{A3}", "may change"),
    "captured": (f"{CONFIG}auto f = [&] {{ c.{CHANGE}; }};\n{A2}f();\n{A3}", "may change"),
    "passed on": (f"auto f = [](auto& x) {{ x.{CHANGE}; }};\n{CONFIG}{A2}f(c);\n{A3}", "may change"),
    "mutated by a macro": (f"#define tune c.{CHANGE}\n{CONFIG}{A2}tune;\n{A3}", "may change"),
    "a jump between": (f"{CONFIG}{A2}if (false) return;\n{A3}", "line 7 may change `c`"),
    "shadowed": (f"{CONFIG}{{\n{A2}{CONFIG}{A3}}}", "may change"),
    "computed": (CONFIG + add("ascend910b", "ascend910_93", config=f"c.{CHANGE}"), "computes its config"),
    "different blocks": (f"{{\n{CONFIG}{A2}}}\n{{\n{CONFIG}{A3}}}", "different blocks"),
    "different regions": (f"{CONFIG}{A2}#if 1\n{A3}#endif", "different blocks or #if branches"),
    "body without braces": (f"{CONFIG}{A2}if (true) {A3}int x;", "not a separate statement"),
    "open condition": (f"#ifdef X\n{BOTH}#endif", "open condition, defined(X)"),
    "sibling under a condition": (f"{CONFIG}#ifdef X\n{add('ascend910_93')}#endif\n{A2}", "open condition"),
    "directive in a chain": (
        'AICore().AddConfig("ascend310p")\n#if 1\n.SetTiling(0)\n#endif\n;',
        "not a separate statement",
    ),
    "loop": (
        'for (auto soc : {"ascend910b", "ascend910_93"}) { AICore().AddConfig(soc); }',
        "not a separate statement",
    ),
    "result is used": ('auto& core = AICore().AddConfig("ascend310p");', "not a separate statement"),
    "helper": ('auto reg = [&] { AICore().AddConfig("ascend310p"); };\nreg();', "helper or macro"),
    "macro": ('#define REG(soc) AICore().AddConfig(soc)\nREG("ascend310p");', "helper or macro REG"),
    "comment gives the answer": ("// opscan: socs=ascend310p\n" + add("ascend310p"), "comment gives its SoCs"),
    "no arch": (add("ascend910_55"), "no arch"),
}


def test_moves(tree, tmp_path):
    names = {title: f"op{index}" for index, title in enumerate(MOVES)}
    files = [tree.operator(f"math/{names[title]}", before) for title, (before, _) in MOVES.items()]
    recorded = run_definitions(files, tmp_path)
    assert tree.output("migrate", "--write") == ""
    assert {title: file.read_text() for title, file in zip(MOVES, files, strict=True)} == {
        title: definition(after, camel(names[title]), before=INCLUDE) for title, (_, after) in MOVES.items()
    }
    assert run_definitions(files, tmp_path) == recorded
    assert tree.output("migrate", "--check") == ""


def test_stays_with_a_reason(tree):
    for index, (body, _) in enumerate(STAYS.values()):
        tree.operator(f"math/op{index}", body)
    done = tree.run("migrate", "--widen", "--arch", "2201", "--arch", "2002")
    assert (done.returncode, done.stdout) == (0, "")
    lines = tree.error("migrate", status=0).splitlines()
    for index, (title, (_, reason)) in enumerate(STAYS.items()):
        assert any(line.startswith(f"skipped math/op{index}: ") and reason in line for line in lines), (title, lines)


def test_a_member_may_be_changed_by_any_method(tree):
    members = f"{CONFIG}void Tune() {{ c.{CHANGE}; }}"
    tree.operator("math/apart", f"{A2}Tune();\n{A3}", members=members)
    together = tree.operator("math/together", f"Tune();\n{A2}{A3}", members=members)
    assert "skipped math/apart" in tree.error("migrate", "--write", status=0)
    assert ARCH in together.read_text()


def test_widening_lists_each_gain(tree):
    tree.operator("math/op", add("ascend950"))
    done = tree.run("migrate")
    assert done.stdout == ""
    assert f"{FILE}:5: ascend950 stays: dav_3510 would add ascend350 (--widen allows that)" in done.stderr
    assert "widened math/op: dav_3510; gains ascend350" in tree.error("migrate", "--widen", "--write", status=0)
    assert tree.lines("supports", "--soc", "ascend350") == ["op"]


@pytest.mark.parametrize("file", [FILE, "math/op/op_host/op_small_def.cpp"])
def test_widening_keeps_a_config_from_file_scope(tree, file):
    extra = "OpAICoreConfig Small();\nREGISTER_OP_AICORE_CONFIG(Op, ascend350, Small);\n"
    tree.write(file, REGISTRY + extra)
    tree.operator("math/op", add("ascend950"), after=extra * (file == FILE))
    done = tree.run("migrate", "--widen")
    assert (done.returncode, done.stdout) == (0, "")
    assert "ascend350" in done.stderr


def test_a_soc_with_its_own_config_after_its_arch_is_done(tree):
    tree.operator("math/op", CONFIG + by_arch("DAV_2201") + A3)
    done = tree.run("migrate", "--widen", "--check")
    assert (done.returncode, done.stdout) == (0, "")
    assert "1 with nothing to move" in done.stderr


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        (f"{REGISTRY}#ifdef X\n#include <set>\n#endif\n", f"{REGISTRY}{INCLUDE}#ifdef X\n#include <set>\n#endif\n"),
        ("#include <set> /* a\nb */\n", f"#include <set> /* a\nb */\n{INCLUDE}"),
        (f"// top\n#if 1\n{REGISTRY}#endif\n", f"// top\n{INCLUDE}#if 1\n{REGISTRY}#endif\n"),
        (f"\ufeff#if 1\n{REGISTRY}#endif\n", f"\ufeff{INCLUDE}#if 1\n{REGISTRY}#endif\n"),
        (f"{REGISTRY}namespace a {{\n#include <set>\n}}\n", f"{REGISTRY}{INCLUDE}namespace a {{\n#include <set>\n}}\n"),
        (f"{REGISTRY}// {INCLUDE}", f"{REGISTRY}{INCLUDE}// {INCLUDE}"),
        (f"{REGISTRY}#if 0\n{INCLUDE}#endif\n", f"{REGISTRY}{INCLUDE}#if 0\n{INCLUDE}#endif\n"),
        (INCLUDE + REGISTRY, INCLUDE + REGISTRY),
    ],
)
def test_the_include(tree, top, expected):
    tree.write(FILE, definition(BOTH + add("ascend310p")).replace(REGISTRY, top))
    tree.output("migrate", "--write")
    assert tree.read(FILE) == definition(by_arch("DAV_2201") + by_arch("DAV_2002")).replace(REGISTRY, expected)


def test_a_flat_project(tree):
    tree.write("op_host/two.cpp", definition(BOTH, "One") + definition(add("ascend310p"), "Two"))
    other = tree.write("op_host/other.cpp", definition(BOTH, "Other"))
    assert tree.output("migrate", "--check", "opscan.toml") == ""
    assert "2 operators: 2 moved" in tree.error("migrate", "--write", "op_host/two.cpp", status=0)
    assert tree.read("op_host/two.cpp") == (
        definition(by_arch("DAV_2201"), "One", before=INCLUDE) + definition(by_arch("DAV_2002"), "Two")
    )
    assert BOTH in other.read_text()
