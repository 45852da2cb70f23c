import json

import pytest

from tests.support.tree import add

RULE = '[[rules]]\nname = "own"\nsummary = "S."\nremedy = "R."\n'
BANNED = RULE + 'kind = "banned-call"\n'


def found(tree, *arguments, pack="hccl"):
    done = tree.run("check", "--format", "json", "--pack", pack, *arguments)
    return [f"{finding['file']}:{finding['line']} {finding['rule']}" for finding in json.loads(done.stdout)["findings"]]


CALLS = [
    "void f() { dlclose(h); }",
    "void* h = ::dlopen(p, 1);",
    "void* f() { return ::dlopen(p, 1); }",
    'void* f() { return (void*)dlsym (h, "a"); }',
    "void f() { if (h) dlclose(h); }",
    "void f() { ok && dlclose(h); }",
    "void f() { TRACE dlclose(h); }",
    "void f() { (dlclose)(h); }",
    "void f() { CHECK(dlclose(h) == 0, int, {); }",
    'auto s = "中文"; int a = b * dlclose(h);',
    "Loader::Loader() : handle(dlopen(p, 1)) {}",
    "auto close = [](void* h) { dlclose(h); };",
    'auto f = dlsym<std::function<int(int)>>(h, "f");',
]
NOT_CALLS = [
    "// dlopen(p, 1)\n/* dlsym(h, s) */",
    'auto s = "dlopen(p)"; auto r = R"(\ndlopen(p))";',
    'extern "C" void* dlopen(const char* path, int mode);',
    "Handle dlopen(Path, Mode);",
    "int dlclose(void* h) { return 0; }",
    "API_EXPORT void* __attribute__((weak)) dlopen(const char* path, int mode);",
    "void f() { extern int dlclose(void* h); }",
    "struct A { int dlclose(void* h); }; int A::dlclose(void* h) { return 0; }",
    "void f() { a.dlclose(h); b->dlclose(h); mock::dlclose(h); my_dlclose(h); auto p = &dlclose; }",
    "template <> int dlsym<int>(void* h, const char* name) { return 0; }",
    "bool f() { return dlopen < a || b > (c); } int g() { return x.template dlsym<int>(h); }",
    "#define OPEN(p) \\\n  dlopen(p, 1)",
    "#if 0\nint a = dlclose(h);\n#elif 1\n#else\nint b = dlclose(h);\n#endif",
]


def test_what_counts_as_a_call(tree):
    for index, code in enumerate(CALLS):
        tree.write(f"src/yes{index:02}.cc", f"\ufeff#include <dlfcn.h>\r\n/* 注\r\n释 */\r\n{code}")
    for index, code in enumerate(NOT_CALLS):
        tree.write(f"src/no{index:02}.cc", code)
    for exempt in ("src/common/hccl_dl.cc", "test/ut/a.cc", "build/a.cc", "notes.md"):
        tree.write(exempt, CALLS[0])
    assert found(tree) == [f"src/yes{index:02}.cc:4 raw-dl-call" for index in range(len(CALLS))]


def test_open_conditions_count_until_they_are_settled(tree):
    tree.write("a.cc", "#ifdef RAW\nint a = dlclose(h);\n#endif\n")
    assert found(tree) == found(tree, "-D", "RAW") == ["a.cc:2 raw-dl-call"]
    assert found(tree, "-U", "RAW") == []


def test_paired_arguments_both_ways(tree):
    tree.write(
        "a.cc",
        "#define DEFINE_WEAK_FUNC(type, name, ...) type name(__VA_ARGS__)\n"
        "EXPORT DEFINE_WEAK_FUNC(\n  const char*, Good, void (*f)(int, int));\n"
        "DEFINE_WEAK_FUNC(int, NoFlag, int a);\n"
        "void Init() { INIT_SUPPORT_FLAG(Get(a, b), Good);\nINIT_SUPPORT_FLAG(h, NoFunc); }\n"
        "// INIT_SUPPORT_FLAG(h, NoFlag);",
    )
    tree.write("b.cc", "void Init() { INIT_SUPPORT_FLAG(h, NoFlag); }")
    assert found(tree) == ["a.cc:4 weak-func-flag", "a.cc:6 weak-func-flag", "b.cc:1 weak-func-flag"]


def test_paired_calls_one_way(tree):
    tree.write("a.cc", "void f() { mmDlopen(a, 1);\nmmDlopen(b, 1); } // mmDlclose(h)")
    tree.write("b.cc", "void f() { mmDlclose(mmDlopen(a, 1)); }")
    tree.write("c.cc", "void f() { mmDlclose(h); }")
    tree.write("tests/d.cc", "void f() { mmDlopen(a, 1); }")
    assert found(tree, pack="ge") == ["a.cc:1 unclosed-library"]
    tree.output("check", "--pack", "ge")


def test_unique_arguments_span_the_repository(tree):
    tree.write("a.cc", 'REGISTER_EXEC("Ring", A, B);\nREGISTER_TEMPLATE(Type::RING, A);\nREGISTER_EXEC(MESH, A, B);')
    tree.write("b.cc", 'REGISTER_EXEC(\n"Ri" "ng", C, D);\nREGISTER_TEMPLATE(RING, C);\nREGISTER_TEMPLATE(MESH, C);')
    tree.write("c.cc", '#if A\nREGISTER_EXEC("x::One", A, B);\n#else\nREGISTER_EXEC("x::One", C, D);\n#endif\n')
    tree.write("d.cc", 'REGISTER_EXEC("y::One", A, B);\nREGISTER_EXEC_V2("Ring", A, B);')
    expected = ["b.cc:1 duplicate-algorithm", "b.cc:3 duplicate-algorithm"]
    assert found(tree) == found(tree, "a.cc") == found(tree, "b.cc") == expected
    assert found(tree, "c.cc", "d.cc") == []


def test_a_linked_file_counts_once(tree):
    tree.write("src/a.cc", 'REGISTER_EXEC("Ring", A, B);\n' + CALLS[0])
    (tree.root / "alias").symlink_to("src")
    (tree.root / "b.cc").symlink_to("src/a.cc")
    (tree.root / "gone.cc").symlink_to("nowhere")
    assert found(tree) == found(tree, "alias/a.cc") == ["src/a.cc:2 raw-dl-call"]


def test_only_broken_files_that_matter_are_reported(tree):
    tree.write("a.cc", "\n/* dlopen(")
    tree.write("b.cc", "/* cut off")
    tree.write("c.cc", CALLS[0].encode("utf-16"))
    tree.write("d.cc", "/* opscan: cut off")
    assert found(tree) == ["a.cc:2 malformed-file", "c.cc:1 malformed-file"]


def test_baseline_tells_calls_apart(tree):
    tree.write("a.cc", "void f() {\ndlclose(old);\n}")
    tree.output("check", "--pack", "hccl", "--write-baseline", "known.json")
    tree.write("a.cc", "void f() {\ndlclose(fresh);\ndlclose( old );\n}")
    assert found(tree, "--baseline", "known.json") == ["a.cc:2 raw-dl-call"]


def test_comments_suppress(tree):
    tree.write("a.cc", f"{CALLS[0]} // opscan: ignore=raw-dl-call")
    tree.write("b.cc", "int a; // opscan: ignore=raw-dl-call")
    assert found(tree) == ["b.cc:1 unused-suppression"]


def test_own_pack(tree):
    tree.write("opscan.toml", '[check]\npacks = ["lint/own.toml"]')
    tree.write("lint/own.toml", BANNED + 'calls = ["io::open", ".Reset"]\ninclude = ["src"]')
    tree.write("src/a.cc", "void f() { app::io::open(p);\nopen(p);\np->Reset();\nReset(); }")
    tree.write("other/a.cc", "void f() { io::open(p); }")
    lines = tree.lines("check", status=1, cwd="other")
    assert [line.split(": ")[0] for line in lines] == ["src/a.cc:1", "src/a.cc:3"]
    assert "Remedy: R." in tree.output("rules", "own")


def test_a_pack_keeps_a_name_that_a_later_built_in_rule_has_too(tree):
    tree.write("own.toml", BANNED.replace("own", "unknown-dependency") + 'calls = ["dlclose"]')
    tree.write("a.cc", CALLS[0])
    tree.operator("math/abs", add("ascend950"), cmake="add_modules_sources(DEPENDENCIES gone)")
    assert found(tree, pack="own.toml") == ["a.cc:1 unknown-dependency"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[[rules]", "not valid TOML"),
        ("", "has no rules"),
        ("version = 2", "upgrade opscan"),
        (RULE, "rules[1].kind is missing"),
        (RULE + 'kind = "ban"', "must be one of banned-call"),
        (BANNED, "rules[1].calls is missing"),
        (BANNED + 'call = ["a"]', "unknown key rules[1].call. Did you mean calls?"),
        (BANNED + "calls = []", "rules[1].calls is empty"),
        (BANNED + 'calls = ["a("]', "not a name"),
        (BANNED + 'calls = ["a"]\nargument = 1', "rules[1] has argument, which banned-call does not take"),
        (BANNED + 'calls = ["a"]\nseverity = "fatal"', "must be one of error, warning"),
        (RULE + 'kind = "unique-argument"\ncalls = ["a"]\nargument = 0', "must be 1 or more"),
        (RULE + 'kind = "paired-calls"\ncalls = ["a"]', "partners is missing"),
        (BANNED.replace("own", "unknown-soc") + 'calls = ["a"]', "another rule has already"),
    ],
)
def test_malformed_pack_is_an_error_that_names_it(tree, content, message):
    tree.write("own.toml", content)
    error = tree.error("check", "--pack", "own.toml")
    assert "own.toml" in error
    assert message in error


def test_branches_may_each_open_or_close_one_call(tree):
    opens = "#ifdef A\nINIT_SUPPORT_FLAG(a,\n#else\nINIT_SUPPORT_FLAG(b,\n#endif\nOne);\n"
    closes = "INIT_SUPPORT_FLAG(\n#ifdef A\nGet(a,\n#else\nGet(b,\n#endif\nc), Two);\n"
    tree.write("a.cc", f"DEFINE_WEAK_FUNC(int, One);\nDEFINE_WEAK_FUNC(int, Two);\nvoid f() {{\n{opens}{closes}}}")
    assert found(tree) == []


def test_endless_nesting_is_refused(tree):
    tree.write("deep.cc", "int a = " + "dlclose(" * 3000 + ")" * 3000 + ";")
    tree.write("real.cc", "int a = " + "dlclose(" * 50 + ")" * 50 + ";")
    assert found(tree) == ["deep.cc:1 malformed-file"] + ["real.cc:1 raw-dl-call"] * 50
    assert "past the limit on the arguments of nested calls" in tree.run("check", "--pack", "hccl").stdout
