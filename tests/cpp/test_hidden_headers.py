"""Each header of a generated definition is hidden in turn. The answer must be g++'s, or a problem."""

import os
import random
import re

import pytest

from tests.support.compiler import run_definitions
from tests.support.generator import BUILD_LEVEL, BUILD_MACROS, Generator

FIRST_SEED = int(os.environ.get("OPSCAN_TEST_SEED", "0"))
SOCS = ["ascend910b", "ascend910_93", "ascend950", "ascend310p", "ascend310b", "kirinx90"]
SDK_LIKE_DIRS = ["", "", "util/", "platform/", "register/", "graph/", "base/", "tiling/"]

ADD = 'AICore().AddConfig("SOC")'
CLASS = "struct T : OpDef { T(const char* n) : OpDef(n) { " + ADD + "; } }; OP_ADD(T);"
MAKE_CONFIG = "[] { return OpAICoreConfig(); }"
OFF_BY_DEFAULT = "#ifndef NAME\n#define NAME 0\n#endif"
# What a header holds, and what the definition has at its top, in its constructor, in its class and after it.
# NAME and name are unique, TYPE is the definition, and INCLUDE is the directive if it is not at the top.
USES = [
    {"header": '#define NAME "SOC"', "body": "AICore().AddConfig(NAME);"},
    {"header": 'const char* const name = "SOC";', "body": "AICore().AddConfig(name);"},
    {"header": "#define NAME 1", "top": OFF_BY_DEFAULT, "body": f"#if NAME\n{ADD};\n#endif"},
    {"header": "#define NAME 1", "top": OFF_BY_DEFAULT, "body": f"if (NAME) {ADD};"},
    {"header": "#define NAME 0", "top": "#if !defined(NAME)\n#define NAME 1\n#endif", "body": f"if (NAME) {ADD};"},
    {
        "header": '#define NAME "SOC"',
        "top": '#ifndef NAME\n#define NAME "a"\n#endif',
        "body": "AICore().AddConfig(NAME);",
    },
    {"header": f"#define NAME() {ADD}", "top": "#ifndef NAME\n#define NAME()\n#endif", "body": "NAME();"},
    {"header": "#define NAME", "body": f"#ifndef NAME\n{ADD};\n#endif"},
    {"header": "#define NAME 2", "body": f"#if NAME < 2\n{ADD};\n#endif"},
    {"header": f"#define NAME(file) {ADD}", "body": 'NAME("x_apt");'},
    {"header": f"#define NAME {ADD};", "body": "NAME"},
    {"header": f"#define name(file) {ADD}", "body": 'name("x_apt");'},
    {"header": f"#define name {ADD}", "body": "name;"},
    {"header": f"#define NAME(x) ({ADD}, x)", "body": "int name = NAME(1);"},
    {"header": f"#define NAME ({ADD}, 1)", "body": "int name = NAME;"},
    {"header": f'#define NAME ({ADD}, "x")', "body": "const char* name = NAME;"},
    {"header": '#define NAME AddConfig("SOC")', "body": "AICore().NAME;"},
    {"header": '#define name() AddConfig("SOC")', "body": "AICore().name();"},
    {"header": "#define NAME(code)", "body": f"NAME({ADD});"},
    {"header": "#define NAME if (false)", "body": f"NAME {{ {ADD}; }}"},
    {"header": f"inline void name(ops::OpDef& d) {{ d.{ADD}; }}", "body": "name(*this);"},
    {"header": f"#define NAME(x) int name = ({ADD}, x);", "members": "NAME(1)"},
    {"header": f"#define NAME int name = ({ADD}, 1)", "members": "NAME;"},
    {"header": f"#define NAME void name() {{ {ADD}; }}", "members": "NAME", "body": "name();"},
    {"header": f"#define NAME(T) REGISTER_OP_AICORE_CONFIG(T, SOC, {MAKE_CONFIG})", "after": "NAME(TYPE);"},
    {"header": f"#define NAME REGISTER_OP_AICORE_CONFIG(TYPE, SOC, {MAKE_CONFIG});", "after": "NAME"},
    {"header": f"#define NAME(T) {CLASS}", "after": "NAME(TYPEname)"},
    {"header": f"#define name(T) {CLASS}", "after": "name(TYPEname);"},
    {"header": re.sub(r"\bT\b", "TYPEname", CLASS), "after": "INCLUDE"},
    {"header": f"REGISTER_OP_AICORE_CONFIG(TYPE, SOC, {MAKE_CONFIG});", "after": "INCLUDE"},
    {"header": f"{ADD};", "body": "INCLUDE"},
    {"header": "X(SOC)", "body": "#define X(soc) AICore().AddConfig(#soc);\nINCLUDE\n#undef X"},
    {"header": '"SOC",', "body": 'for (auto soc : {"a",\nINCLUDE\n}) AICore().AddConfig(soc);'},
    {
        "header": '"SOC",',
        "top": 'const char* name[] = {"a",\nINCLUDE\n};',
        "body": "for (auto soc : name) AICore().AddConfig(soc);",
    },
    {
        "header": '#define NAME "SOC", "b"',
        "top": 'const char* name[] = {"a", NAME};',
        "body": "for (auto soc : name) AICore().AddConfig(soc);",
    },
]


def definition_with_headers(seed):
    """The source of a definition that uses some headers, and those headers by name."""
    rng = random.Random(seed)
    type_name = f"Op{seed}"
    parts = {"includes": [], "top": [], "body": [], "members": [], "after": []}
    headers = {}
    for number, use in enumerate([USES[seed % len(USES)], *rng.sample(USES, rng.randrange(3))]):
        name = f"n{seed}x{number}"
        header = f"{rng.choice(SDK_LIKE_DIRS)}{name}.h"
        include = rng.choice([f'#include "{header}"', f"#include <{header}>"])
        words = {"NAME": name.upper(), "name": name, "TYPE": type_name, "SOC": rng.choice(SOCS), "INCLUDE": include}
        filled = {
            part: re.sub("|".join(words), lambda word, words=words: words[word[0]], text) for part, text in use.items()
        }
        headers[header] = filled.pop("header") + "\n"
        if not any("INCLUDE" in text for text in use.values()):
            parts["includes"].append(include)
        for part, text in filled.items():
            parts[part].append(text)
    includes, top, body, members, after = ("\n".join(lines) for lines in parts.values())
    source = (
        f'#include "register/op_def_registry.h"\n{includes}\n{top}\nnamespace ops {{\n'
        f"class {type_name} : public OpDef {{\npublic:\nexplicit {type_name}(const char* n) : OpDef(n) {{\n"
        f"{body}\n}}\n{members}\n}};\nOP_ADD({type_name});\n{after}\n}}\n"
    )
    return source, headers


def generated_definition(seed):
    """A definition that mixes all the forms of C++ that the scanner follows. Its base class is in a header."""
    files = {os.path.basename(name): text for name, text in Generator(seed).files().items()}
    (source,) = [files.pop(name) for name in list(files) if name.endswith(".cpp")]
    return source, files


@pytest.fixture(scope="module")
def definitions(tmp_path_factory):
    """Each definition's source and headers, and the SoCs that g++ gives for its types."""
    scratch = tmp_path_factory.mktemp("truth")
    made = [definition_with_headers(seed) for seed in range(FIRST_SEED, FIRST_SEED + 2 * len(USES))]
    made += [generated_definition(seed) for seed in range(FIRST_SEED + 1000, FIRST_SEED + 1010)]
    sources = []
    for number, (source, headers) in enumerate(made):
        for name, text in {
            f"{number}.cpp": re.sub(r"#include <(.*n\d+x\d\.h)>", r'#include "\1"', source),
            **headers,
        }.items():
            (scratch / name).parent.mkdir(exist_ok=True)
            (scratch / name).write_text(text)
        sources.append(scratch / f"{number}.cpp")
    recorded = run_definitions(sources, scratch, [f"{BUILD_LEVEL}=0"])
    truths = []
    for source, _ in made:
        own_types = re.compile(re.search(r"OP_ADD\((Op\d+)", source)[1] + r"(n\d+x\d)?")
        truths.append({name: set(socs) for name, socs in recorded.items() if own_types.fullmatch(name)})
    return [(*files, truth) for files, truth in zip(made, truths, strict=True)]


def scan_with_each_header_hidden(tree, definitions, hiding_place):
    """Yield the answer, the problems, the hidden header and the truth for each such copy of each definition."""
    copies = []
    for source, headers, truth in definitions:
        for hidden in headers:
            # Each copy has a name of its own for the hidden header, or it would find that of another copy.
            operator = f"copy{len(copies)}"
            renamed = hidden.replace(".h", f"_{operator}.h")
            file = f"math/{operator}/op_host/{operator}_def.cpp"
            tree.write(file, source.replace(hidden, renamed))
            for name in headers.keys() - {hidden}:
                tree.write(f"math/{operator}/op_host/{name}", headers[name])
            if hiding_place:
                tree.write(f"{hiding_place}/{renamed}", headers[hidden])
            copies.append((file, renamed, truth))

    flags = [f"-D{BUILD_LEVEL}=0", *(f"-U{name}" for name in BUILD_MACROS if name != BUILD_LEVEL)]
    report = tree.json("scan", "--lenient", *flags)
    for file, hidden, truth in copies:
        answer = {}
        for found in report["definitions"]:
            if found["file"] == file:
                answer[found["type"]] = {registration["soc"] for registration in found["registrations"]}
        directory = os.path.dirname(file) + "/"
        problems = [problem["message"] for problem in report["problems"] if problem["file"].startswith(directory)]
        yield answer, problems, hidden, truth, tree.read(file)


def test_header_that_is_far_away_is_found(tree, definitions):
    for answer, problems, _, truth, source in scan_with_each_header_hidden(tree, definitions, "tools/far/away"):
        assert (answer, problems) == (truth, []), source


@pytest.mark.parametrize("hiding_place", [None, "tests/stubs"])
def test_header_that_is_not_found_gives_no_other_answer(tree, definitions, hiding_place):
    wrong = []
    for answer, problems, hidden, truth, source in scan_with_each_header_hidden(tree, definitions, hiding_place):
        assert all(f'"{hidden}"' in message for message in problems)
        if not problems and answer != truth:
            wrong.append(f"{hidden} is hidden from\n{source}")
    assert not wrong, "\n".join(wrong)
