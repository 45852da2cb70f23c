"""The main C++ forms that the scanner follows, one to a case. g++ confirms each answer."""

import pytest

from tests.support.compiler import run_definitions
from tests.support.tree import Tree, add, by_arch, definition

CORE = "this->AICore()"


def case(body, socs="", **parts):
    """`@(x)` stands for a registration of x."""
    parts = {key: text.replace("@(", f"{CORE}.AddConfig(") for key, text in {"body": body, **parts}.items()}
    return parts, set(socs.split())


FOLLOWED = {
    "arch": case(by_arch("DAV_2201"), "ascend910b ascend910_93"),
    "old_name_counts_as_written": case(add("ascend910_95"), "ascend910_95"),
    "comment_with_continuation": case('// off \\\n@("a");\n@("b");', "b"),
    "apostrophe_in_comment": case("// don't\n@(\"a\"); int n = 1'000; @(\"b\");", "a b"),
    "map_keys": case('std::map<std::string, int> m = {{"ascend950", 1}}; @("a");', "a"),
    "map_entries": case('std::map<std::string, int> m = {{"b", 1}, {"a", 0}};'
                        "for (auto& [soc, on] : m) if (on) @(soc.c_str());", "b"),
    "pairs": case('std::vector<std::pair<const char*, bool>> v = {{"a", true}, {"b", false}};'
                  "for (auto& p : v) if (p.second) @(p.first);", "a"),
    "struct_table": case("for (const auto& row : kRows) if (row.on) @(row.soc);", "a",
                         before='struct Row { const char* soc; bool on; };\n'
                         'const Row kRows[] = {{"a", true}, {"b"}};\n'),
    "counted_by_sizeof": case('const char* s[] = {"a", "b"};'
                              "for (size_t i = 0; i < sizeof(s) / sizeof(s[0]); i++) @(s[i]);", "a b"),
    "null_terminated": case('const char* s[] = {"a", "b", nullptr}; for (auto p = s; *p; ++p) @(*p);', "a b"),
    "for_each": case('std::vector<const char*> v{"a", "b"};'
                     "std::for_each(v.begin(), v.end(), [this](const char* s) { @(s); });", "a b"),
    "push_back": case('std::vector<std::string> v; v.push_back("a"); for (auto& s : v) @(s.c_str());', "a"),
    "element_changed": case('const char* s[] = {"a", "b"}; s[0] = "c"; for (auto e : s) @(e);', "b c"),
    "concatenation": case('std::string s = "ascend"; s += "95"; @((s + "0").c_str());', "ascend950"),
    "changed_by_reference": case('const char* s = "a"; Set(s); @(s);', "b",
                                 before='static void Set(const char*& s) { s = "b"; }\n'),
    "captured_by_value": case('const char* s = "a"; auto f = [=] { @(s); }; s = "b"; f();', "a"),
    "captured_by_reference": case('const char* s = "a"; auto f = [&s, this] { @(s); }; s = "b"; f();', "b"),
    "shadowed": case('const char* s = "a"; { const char* s = "b"; (void)s; } @(s);', "a"),
    "same_name_in_two_namespaces": case("@(two::kSoc);", "b",
                      before='namespace one { const auto kSoc = "a"; }\nnamespace two { const auto kSoc = "b"; }\n'),
    "overloads": case('Add("a"); Add(std::string("b"));', "a x", members="void Add(const char* s) { @(s); }"
                      'void Add(const std::string&) { @("x"); }'),
    "field": case("@(soc_);", "a", members='const char* soc_ = "a";'),
    "static_local": case('Once("a"); Once("b");', "a",
                        members="void Once(const char* s) { static bool done = false; if (!done) @(s); done = true; }"),
    "recursion": case("Down(2);", "s1 s2",
                      members='void Down(int n) { if (!n) return;'
                      '@(("s" + std::to_string(n)).c_str()); Down(n - 1); }'),
    "template": case("Add<NpuArch::DAV_2002>();", "ascend310p",
                     members="template <NpuArch A> void Add()"
                     f"{{ opbase::ArchConfigHelper::AddConfigByArch({CORE}, A); }}"),
    "helper_object": case(f'Adder adder({CORE}); adder("a");', "a", before="struct Adder { ops::OpAICoreDef& core;"
                          "Adder(ops::OpAICoreDef& c) : core(c) {}"
                          "void operator()(const char* s) { core.AddConfig(s); } };\n"),
    "enum_switch": case('switch (kKind) { case Kind::A: @("a"); break; case Kind::B: @("b"); default: @("c"); }',
                        "b c", before="enum class Kind { A, B };\nconstexpr Kind kKind = Kind::B;\n"),
    "never_called": case('auto f = [&] { @("b"); };', members='void Unused() { @("a"); }'),
    "after_return": case('@("a"); return; @("b");', "a"),
    "unknown_branch_elsewhere": case('if (getenv("X")) { this->Input("x"); } @("a");', "a"),
    "logged_first": case('const char* s = "a"; printf("%s\\n", s); @(s);', "a"),
    "own_method_of_sdk_name": case('this->Output("a");', "a", members="void Output(const char* s) { @(s); }"),
    "type_list_decides": case('std::vector<ge::DataType> t = {ge::DT_FLOAT}; if (t.size() == 1) @("a");', "a"),
    "variadic_macro": case('ALL("a", "b");', "a b", before="#define ALL(...) for (auto s : {__VA_ARGS__}) @(s)\n"),
    "macro_redefined": case('#define S "a"\n@(S);\n#undef S\n#define S "b"\n@(S);', "a b"),
    "default_of_macro": case("@(THE_SOC);", "a", before='#ifndef THE_SOC\n#define THE_SOC "a"\n#endif\n'),
    "directive_over_comment": case("@(T);", "a", before='#define T /* one\ntwo */ "a"\n'),
    "long_work_elsewhere": case('long n = 0; for (int i = 0; i < 1000000; i++) n += i; @("a");', "a"),
}  # fmt: skip


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The SoCs of each type by the scanner, and by g++."""
    tree = Tree(tmp_path_factory.mktemp("sources"))
    files = []
    for name, (parts, _) in FOLLOWED.items():
        before = '#include "op_common/op_host/util/op_arch_helper.h"\n' + parts.get("before", "")
        files.append(tree.write(f"{name}.cpp", definition(**parts | {"before": before}, type=f"Op_{name}")))
    scanned = {}
    for found in tree.json("scan", ".")["definitions"]:
        scanned[found["type"]] = {registration["soc"] for registration in found["registrations"]}
    return scanned, run_definitions(files, tmp_path_factory.mktemp("build"))


@pytest.mark.parametrize("name", FOLLOWED)
def test_is_followed(results, name):
    scanned, recorded = results
    _, expected = FOLLOWED[name]
    assert scanned[f"Op_{name}"] == set(recorded[f"Op_{name}"]) == expected
