"""The baseline, and suppression comments."""

import json

import pytest

from tests.support.tree import add, definition

DEF = "math/abs/op_host/abs_def.cpp"
CALL = 'AICore().AddConfig("x");'


def found(tree, *arguments):
    done = tree.run("check", "--format", "json", *arguments)
    return [(finding["rule"], finding["file"], finding["line"]) for finding in json.loads(done.stdout)["findings"]]


def subjects(tree):
    return [entry["subject"] for entry in json.loads(tree.read("known.json"))["entries"]]


@pytest.fixture
def adopted(tree):
    tree.write("opscan.toml", '[check]\nbaseline = "known.json"\nignore = ["duplicate-registration"]')
    tree.operator("math/abs", add("x"), cmake="")
    tree.operator("nn/relu", add("y"))
    assert tree.output("check", "--write-baseline", "known.json") == ""
    return tree


def test_baseline_outlasts_moved_and_reformatted_lines(adopted):
    adopted.operator("math/abs", add("ascend950") + '\n\nAICore()\n.AddConfig(\n"x");')
    assert "2 more in the baseline" in adopted.error("check", "--strict", status=0, cwd="math")


@pytest.mark.parametrize("second", ["x", "z"])
def test_baseline_hides_no_second_finding(adopted, second):
    adopted.operator("math/abs", add("x", second))
    assert found(adopted) == [("unknown-soc", DEF, 6)]


def test_unused_entry_is_reported_only_by_a_run_that_covers_it(adopted):
    adopted.operator("math/abs", add("ascend950"))
    unused = [("unused-baseline-entry", "known.json", 4)]
    assert found(adopted) == found(adopted, "math/abs/CMakeLists.txt") == unused
    assert found(adopted, "nn") == found(adopted, "--ignore", "unknown-soc") == []


def test_entry_of_a_deleted_operator_is_unused(adopted):
    adopted.call("rm", "-r", "nn/relu")
    assert found(adopted) == found(adopted, "nn") == [("unused-baseline-entry", "known.json", 5)]
    assert found(adopted, "math") == []


def test_writing_part_of_a_baseline_keeps_the_rest(adopted):
    adopted.operator("math/abs", add("z"))
    adopted.output("check", "--write-baseline", "known.json", "--select", "unknown-arch")
    assert subjects(adopted) == ["x", "y"]
    adopted.output("check", "--write-baseline", "known.json", "math")
    assert subjects(adopted) == ["z", "y"]


def test_a_broken_file_loses_no_entry(adopted):
    adopted.write(DEF, "/* cut off")
    assert [rule for rule, *_ in found(adopted)] == ["unresolved-registration"]
    adopted.output("check", "--write-baseline", "known.json")
    assert "x" in subjects(adopted)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<<<<<<< HEAD", "not valid JSON"),
        ('{"name": "other"}', "is not a baseline"),
        ('{"version": 2}', "upgrade opscan"),
        ('{"version": 1, "entries": [{"rule": 1}]}', "Expected `str`, got `int` - at `$.entries[0].rule`"),
    ],
)
def test_bad_baseline_is_an_error_and_is_not_overwritten(adopted, content, message):
    adopted.write("known.json", content)
    assert message in adopted.error("check")
    assert message in adopted.error("check", "--write-baseline", "known.json")
    assert adopted.read("known.json") == content


def test_a_failed_write_leaves_the_old_baseline(adopted):
    before = adopted.read("known.json")
    done = adopted.call("sh", "-c", "ulimit -f 0; exec opscan check --write-baseline known.json")
    assert (done.returncode, "cannot write the baseline" in done.stderr) == (2, True)
    assert adopted.read("known.json") == before
    assert not list(adopted.root.glob("*.tmp"))


def test_a_written_baseline_keeps_its_mode_and_its_link(adopted):
    file = (adopted.root / "known.json").rename(adopted.root / "real.json")
    assert file.stat().st_mode == adopted.write("ordinary").stat().st_mode
    file.chmod(0o640)
    (adopted.root / "known.json").symlink_to(file)
    adopted.operator("math/abs", add("z"))
    adopted.output("check", "--write-baseline", "known.json")
    assert '"subject": "z"' in file.read_text()
    assert file.stat().st_mode & 0o777 == 0o640
    assert "not a regular file" in adopted.error("check", "--write-baseline", "math")


def test_baseline_as_windows_saves_it(adopted):
    adopted.write("known.json", adopted.read("known.json").replace("\n", "\r\n").encode("utf-8-sig"))
    assert found(adopted) == []


@pytest.mark.parametrize(
    "body",
    [
        f"{CALL} // opscan: ignore=unknown-soc",
        f"// opscan: ignore=unknown-soc 下一代芯片\r\n// more\r\n\r\n{CALL}",
        f"/* why:\n opscan: ignore = unknown-soc\n*/\n{CALL}",
        f"{CALL}{CALL} /* opscan: ignore=unknown-soc, duplicate-registration */",
    ],
)
def test_comment_suppresses(tree, body):
    tree.operator("math/abs", body)
    assert found(tree) == []


@pytest.mark.parametrize(
    "body", [f'{CALL} auto text = "// opscan: ignore=unknown-soc";', f"int a; // opscan: ignore=unknown-soc\n{CALL}"]
)
def test_comment_must_be_a_comment_and_on_its_line(tree, body):
    tree.operator("math/abs", body)
    assert "unknown-soc" in [rule for rule, *_ in found(tree)]


def test_comments_in_cmake_and_markdown(tree):
    cmake = "# opscan: ignore=unknown-soc\nset(K x)\nadd_modules_sources(COMPUTE_UNIT ${K} TILING_DIR a)"
    tree.operator("math/abs", add("ascend950"), cmake=cmake)
    tree.write("math/abs/README.md", "| Ascend 950PR | × | <!-- opscan: ignore=readme-denies-support -->")
    assert found(tree) == []


@pytest.mark.parametrize(
    ("comment", "words"),
    [("=unknown-soc", "no unknown-soc finding"), ("=unknown-sock", "did you mean unknown-soc?"), ("", "names no rule")],
)
def test_unused_comment_is_reported(tree, comment, words):
    tree.operator("math/abs", f"// opscan: ignore{comment}\n" + add("ascend950"))
    assert found(tree) == [("unused-suppression", DEF, 5)]
    assert words in tree.output("check", "--strict", status=1)


def test_comment_for_a_rule_that_did_not_run_is_left_alone(tree):
    tree.operator("math/abs", "// opscan: ignore=unknown-soc,raw-dl-call\n" + add("ascend950"))
    assert found(tree, "--ignore", "unknown-soc") == []


def test_comment_in_a_shared_header_serves_any_operator(tree):
    tree.write("common/inc/h.h", "inline void Add(OpDef& op) {\n// opscan: ignore=unknown-soc\nop." + CALL + "\n}")
    tree.write(DEF, definition("Add(*this);", "Abs", before='#include "common/inc/h.h"\n'))
    tree.operator("math/neg", add("ascend950"), before='#include "common/inc/h.h"\n')
    assert found(tree) == found(tree, "math/neg") == []
