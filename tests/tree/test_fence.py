"""Nothing outside the work tree is read, unless the user has allowed it."""

import pytest

from tests.support.tree import add

SECRET = "sesame4711"
FIXED = {"OPSCAN_ALLOW_DIRS": ""}
DEF = "math/abs/op_host/abs_def.cpp"
HEADER = f'#define SOC "{SECRET}"\n'


def link(tree, path, target):
    (tree.root / path).parent.mkdir(parents=True, exist_ok=True)
    (tree.root / path).unlink(missing_ok=True)
    (tree.root / path).symlink_to(target)


def refused(tree, *arguments, **options):
    done = tree.run(*arguments, **options)
    assert done.returncode, done.stderr
    assert "leads out of the work tree" in done.stdout + done.stderr
    assert SECRET not in done.stdout + done.stderr
    return done.stdout + done.stderr


def including(tree, name):
    tree.operator("math/abs", "this->AICore().AddConfig(SOC);", before=f'#include "{name}"\n')


@pytest.mark.parametrize("revision", [(), ("--rev", "HEAD")])
@pytest.mark.parametrize(
    ("path", "target", "content"),
    [
        (DEF, "file", f"#error {SECRET}"),
        ("math/abs/CMakeLists.txt", "file", f"{SECRET} and more"),
        ("math/CMakeLists.txt", "file", f"{SECRET} and more"),
        ("build.sh", "file", SECRET),
        ("math/abs/more.cmake", "file", f"{SECRET} and more"),
        ("math/abs/op_host/config/ascend950/abs_binary.json", "file", f'{{"op_type": "{SECRET}"}}'),
        ("math/abs/README.md", "file", SECRET),
        ("math/neg", ".", ""),
        ("cmake/soc_arch_variables.cmake", "file", f"{SECRET} and more"),
        ("opscan.toml", "file", f"{SECRET} = 1"),
        ("rules/hccl.toml", "file", f"{SECRET} = 1"),
        ("src/a.cc", "file", f"void f() {{ dlclose({SECRET}); }}"),
    ],
)
def test_a_link_that_leads_out_is_a_problem(tree, path, target, content, revision):
    tree.operator("math/abs", add("ascend950"), cmake="include(more.cmake OPTIONAL)")
    tree.operator(f"../outside/{SECRET}", add("x"))
    tree.write("../outside/file", content)
    link(tree, path, tree.root.parent / "outside" / target)
    tree.commit()
    refused(tree, "check", "--strict", "--pack", "hccl", *revision)


@pytest.mark.parametrize("name", ["../../../../outside/soc.h", "{outside}/soc.h", "../../../.git/soc.h", "out/soc.h"])
def test_an_include_that_leads_out_is_a_problem_at_its_line(tree, name):
    outside = tree.write("../outside/soc.h", HEADER).parent
    including(tree, name.format(outside=outside))
    link(tree, "out", outside)
    tree.commit()
    tree.write(".git/soc.h", HEADER)
    assert f"{DEF}:2: problem: this #include leads out" in refused(tree, "list")


def test_the_work_tree_reaches_above_the_root(tree):
    tree.write("soc.h", '#define SOC "ascend950"')
    tree.operator("csrc/math/abs", "this->AICore().AddConfig(SOC);", before='#include "../../../../soc.h"\n')
    refused(tree, "list", "--root", "csrc")  # without git, the root is all that there is
    tree.commit()
    assert tree.lines("supports", "--soc", "950", "--root", "csrc", env=FIXED) == ["abs"]


@pytest.mark.parametrize("key", ["allow-dirs", "include-dirs"])
def test_the_config_allows_a_directory_unless_the_environment_decides(tree, key):
    tree.write("../outside/soc.h", '#define SOC "ascend950"')
    including(tree, "../../../../outside/soc.h")
    tree.write("opscan.toml", f'{key} = ["../outside"]')
    question = ("supports", "--soc", "950")
    assert tree.lines(*question) == ["abs"]
    assert "OPSCAN_ALLOW_DIRS" in refused(tree, *question, env=FIXED)
    refused(tree, *question, env={"OPSCAN_ALLOW_DIRS": "../out"})
    assert tree.lines(*question, env={"OPSCAN_ALLOW_DIRS": "/nowhere:../outside"}) == ["abs"]


def test_a_baseline_outside_is_the_users_word(tree):
    tree.operator("math/abs", add("x"))
    tree.commit()
    tree.output("check", "--write-baseline", "../known.json")
    link(tree, "known.json", "../known.json")
    tree.output("check", "--baseline", "../known.json", env=FIXED)
    tree.output("check", "--baseline", "known.json")
    refused(tree, "check", "--baseline", "known.json", env=FIXED)
    tree.write("opscan.toml", '[check]\nbaseline = "../known.json"')
    tree.output("check")
    refused(tree, "check", env=FIXED)


@pytest.mark.parametrize("setting", ['baseline = "kept.toml"', 'packs = ["kept.toml"]'])
def test_a_file_that_the_config_names_may_not_become_a_link_that_leads_out(tree, setting):
    tree.operator("math/abs", add("ascend950"))
    tree.write("opscan.toml", f"[check]\n{setting}")
    tree.write("../outside/kept.toml", f"{SECRET} = 1")
    link(tree, "kept.toml", "../outside/kept.toml")
    tree.commit()
    refused(tree, "check")


@pytest.mark.parametrize("file", ["build.sh", "CMakePresets.json", "cmake/func.cmake", "math/CMakeLists.txt"])
def test_a_build_file_that_cannot_be_read_is_named(tree, file):
    tree.write("CMakeLists.txt", "project(p)\nadd_library(host)\ninclude(cmake/func.cmake)\nadd_subdirectory(math)")
    tree.write("cmake/func.cmake")
    tree.write("math/CMakeLists.txt", "add_subdirectory(abs)")
    tree.operator("math/abs", add("ascend950"))
    tree.write("math/abs/CMakeLists.txt", "target_sources(host PRIVATE op_host/abs_def.cpp)")
    tree.commit()
    tree.write("../outside/file", SECRET)
    link(tree, file, tree.root.parent / "outside/file")
    for command in (["explain", "abs"], ["matrix"], ["diff", "HEAD", "--check"]):
        assert f"{file}:1: problem" in refused(tree, *command)
    (tree.root / file).unlink()
    tree.write(file, "\0")
    assert f"{file}:1: problem" in tree.error("matrix", status=3)


def test_an_untrusted_root_may_not_be_a_link_that_leads_out(tree):
    tree.operator(f"../outside/math/{SECRET}", add("ascend950"))
    link(tree, "csrc", "../outside")
    tree.commit()
    refused(tree, "list", "--root", "csrc", env=FIXED)


def test_what_the_command_line_names_is_read(tree):
    file = tree.operator("../outside/abs", add("ascend950"))
    assert "ascend950" in tree.output("scan", file, env=FIXED)
    assert tree.lines("check-op-supported", "abs", "../outside/abs", "ascend950", env=FIXED) == ["TRUE"]
