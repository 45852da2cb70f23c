"""The shipped hooks under real pre-commit and git."""

import json

import pytest
import yaml

from tests.support.tree import PROJECT, add

MANIFEST = PROJECT / ".pre-commit-hooks.yaml"


def test_manifest_is_valid(tree, tmp_path):
    done = tree.call("pre-commit", "validate-manifest", MANIFEST, env={"PRE_COMMIT_HOME": str(tmp_path / "cache")})
    assert done.returncode == 0, done.stdout


def install(tree, name):
    """Commits the tree, and then installs the hook. Returns a function that commits whatever has changed."""

    def commit():
        tree.git("add", "-A")
        return tree.call("git", "commit", "-m", "change", env=env)

    env = {"PRE_COMMIT_HOME": str(tree.root.parent / "cache")}
    [hook] = (hook for hook in yaml.safe_load(MANIFEST.read_text()) if hook["id"] == name)
    hook["language"] = "system"  # the opscan under test; installing another would need the network
    tree.write(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]}))
    tree.commit()
    assert tree.call("pre-commit", "install", env=env).returncode == 0
    return commit


def test_a_bad_commit_is_stopped(demo):
    demo.write("opscan.toml", '[check]\nexclude = ["experimental"]')
    demo.operator("math/untouched", add("ascend91"))
    commit = install(demo, "opscan-check")

    demo.operator("math/abs", add("ascend95"))
    demo.operator("experimental/math/abs", add("ascend95"))
    demo.write("docs/guide.md")
    for number in range(20):
        demo.write(f"math/abs/op_kernel/part{number}.h")
    stopped = commit()
    assert stopped.returncode == 1
    assert stopped.stderr.count("[unknown-soc]") == 1
    assert "\nmath/abs/op_host/abs_def.cpp:5: error:" in stopped.stderr

    demo.operator("math/abs", add("ascend950"))
    assert commit().returncode == 0


def test_a_commit_that_removes_a_soc_is_stopped(tree):
    tree.operator("math/abs", add("ascend910b", "ascend950"))
    commit = install(tree, "opscan-diff")
    tree.operator("math/abs", add("ascend950"))
    assert "[soc-removed, breaking]" in commit().stderr
    tree.operator("math/abs", add("ascend950", "ascend910b", "ascend350"))
    assert commit().returncode == 0


@pytest.mark.parametrize("hook", ["opscan-check", "opscan-migrate"])
def test_files_may_be_named_like_options(demo, hook):
    commit = install(demo, hook)
    for name in ("-x", "-x.cpp", "--write-baseline=lost.cpp", "-DA.h", "--help"):
        demo.write(name)
    done = commit()
    assert done.returncode == 0, done.stderr
    assert not (demo.root / "lost.cpp").exists()


def test_a_commit_that_could_register_by_arch_is_stopped(demo):
    demo.operator("math/untouched", add("ascend310p"))
    commit = install(demo, "opscan-migrate")

    file = demo.operator("math/abs", add("ascend910b", "ascend910_93"), cmake="")
    demo.operator("math/neg", add("ascend950"))
    demo.write("CMakeLists.txt", "project(demo)")
    demo.write("common/inc/new.h")
    before = file.read_bytes()
    stopped = commit()
    assert stopped.returncode == 1
    assert stopped.stderr.count("moved math/abs: dav_2201") == 1
    assert "untouched" not in stopped.stderr
    assert file.read_bytes() == before

    demo.output("migrate", "--write", "math/abs")
    assert commit().returncode == 0


def test_a_commit_that_only_deletes_is_checked(tree):
    tree.write("common/inc/socs.inc", add("ascend950"))
    tree.operator("math/abs", '#include "socs.inc"')
    tree.operator("math/untouched", add("ascend91"))
    tree.write("notes.txt")
    commit = install(tree, "opscan-check")
    (tree.root / "notes.txt").unlink()
    assert commit().returncode == 0
    (tree.root / "common/inc/socs.inc").unlink()
    stopped = commit()
    assert "abs_def.cpp:5: error" in stopped.stderr
    assert "untouched" not in stopped.stderr


def test_no_hook_takes_a_commit_message_for_a_source(demo):
    install(demo, "opscan-check")
    stage = ("--hook-stage", "commit-msg", "--commit-msg-filename", ".git/COMMIT_EDITMSG")
    done = demo.call("pre-commit", "run", *stage, env={"PRE_COMMIT_HOME": str(demo.root.parent / "cache")})
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("header", ["common/inc/socs.h", "math/neg/op_host/socs.h", "math/neg/op_kernel/socs.h"])
def test_a_header_stands_for_the_operators_that_read_it(tree, header):
    tree.write(header, '#define SOC "ascend905"')
    tree.write("common/inc/all.h", f'#include "../../{header}"')
    tree.operator("math/abs", "this->AICore().AddConfig(SOC);", before='#include "all.h"\n')
    tree.operator("math/neg", add("ascend950"))
    tree.write("math/other/op_host/socs.h")
    tree.operator("math/other", add("x"), before='#include "socs.h"\n')
    assert [each["operator"] for each in tree.json("check", header, status=1)["findings"]] == ["math/abs"]


@pytest.mark.parametrize(
    ("deleted", "rule"),
    [
        ("math/abs/CMakeLists.txt", "not-built"),
        ("math/CMakeLists.txt", "not-built"),
        ("math/neg", "unknown-dependency"),
        ("opscan.toml", "unknown-soc"),
    ],
)
def test_what_a_deleted_file_touches(tree, deleted, rule):
    each = "file(GLOB all */CMakeLists.txt)\nforeach(file ${all})\nget_filename_component(at ${file} DIRECTORY)\n"
    each += "add_subdirectory(${at})\nendforeach()"
    for directory in (".", "math", "index"):
        tree.write(f"{directory}/CMakeLists.txt", each)
    tree.write("opscan.toml", 'extra-socs = ["chip9"]')
    tree.operator("math/abs", add("chip9"), cmake="add_all_modules_sources(DEPENDENCIES neg)")
    tree.operator("math/neg", add("ascend950"), cmake="add_all_modules_sources()")
    tree.operator("index/pick", add("ascend950"), cmake="add_all_modules_sources()")
    tree.commit()
    assert tree.output("check") == ""
    tree.git("rm", "-rq", deleted)
    assert f"[{rule}]" in tree.run("check", "--deleted").stdout


@pytest.mark.parametrize(
    ("edited", "checked"),
    [
        ("math/CMakeLists.txt", ["math/abs"]),
        ("cmake/func.cmake", ["index/pick", "math/abs"]),
        ("tests/ut.cmake", []),
    ],
)
def test_shared_cmake_stands_for_the_operators_that_it_builds(tree, edited, checked):
    for directory in ("math/abs", "index/pick"):
        tree.operator(directory, add("ascend905"))
    tree.write(edited)
    findings = tree.json("check", "--select", "unknown-soc", edited, status=int(bool(checked)))["findings"]
    assert [each["operator"] for each in findings] == checked
