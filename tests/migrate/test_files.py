"""Bytes, diffs, writing, and the command line."""

import os
import resource
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from opscan.editing.edits import Rewrite, Unsafe
from opscan.editing.writing import write
from opscan.tree.disk import DiskTree
from opscan.tree.staging import locked_directory, stage
from tests.support.terminal import run_on_terminal
from tests.support.tree import ENVIRONMENT, add, by_arch, definition

FILE = "math/op/op_host/op_def.cpp"
CMAKE = "math/op/CMakeLists.txt"
BOTH = add("ascend910b", "ascend910_93")
INCLUDE = '#include "op_common/op_host/util/op_arch_helper.h"\n'
KEYS = "# 芯片\nset(K {})\nset(D {})\nadd_modules_sources(COMPUTE_UNIT ${{K}} TILING_DIR ${{D}})\n"
OLD = {FILE: definition("// 芯片\f\n" + BOTH), CMAKE: KEYS.format("\n ascend910b\n ascend910_93\n", "a a")}
NEW = {
    FILE: definition("// 芯片\f\n" + by_arch("DAV_2201"), before=INCLUDE),
    CMAKE: KEYS.format("\n dav_2201\n", "a"),
}
SAVED = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("芯片", "芯片\r").replace("\r\f", "\f\r").encode(),
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "gbk": lambda text: text.encode("gbk"),
    "no final newline": lambda text: text.rstrip().encode(),
    "名字": str.encode,
    'odd "na\\me\t': str.encode,
}


def contents(tree):
    files = (file for file in tree.root.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {str(file.relative_to(tree.root)): file.read_bytes() for file in files}


@pytest.mark.parametrize("way", ["write", "apply", "apply below the top"])
def test_only_the_bytes_of_the_edit_change(tree, way):
    def saved(texts):
        return {f"{title}/{file}": save(text) for title, save in SAVED.items() for file, text in texts.items()}

    for file, content in saved(OLD).items():
        tree.write(file, content)
    tree.git("init", "-q", ".." if way == "apply below the top" else ".")
    if way == "write":
        tree.output("migrate", "--cmake-archs", "--write")
    else:
        bytewise = {"encoding": None, "errors": None}
        diff = tree.call("opscan", "migrate", "--cmake-archs", **bytewise).stdout
        assert contents(tree) == saved(OLD) | {"opscan.toml": b""}
        tree.git("apply", input=diff, **bytewise)
    assert contents(tree) == saved(NEW) | {"opscan.toml": b""}


def test_the_mode_stays(tree):
    file = tree.operator("math/op", BOTH)
    file.chmod(0o751)
    tree.output("migrate", "--write")
    assert "ByArch" in file.read_text()
    assert file.stat().st_mode & 0o777 == 0o751


def test_a_file_that_cannot_be_written_leaves_its_operator_as_it_was(tree):
    tree.write(CMAKE, OLD[CMAKE])
    tree.write(FILE, OLD[FILE] + "// padding\n" * 1000)
    before = contents(tree)
    other = tree.operator("math/other", BOTH)

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    options = {"preexec_fn": fill_disk, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}
    done = tree.spawn("migrate", "--cmake-archs", "--write", **options)
    assert done.returncode == 2
    said = done.stderr
    assert f"{FILE}:1: error: the file cannot be written" in said
    assert "1 moved (0 widened, 0 only in part), 1 skipped" in said
    assert "ByArch" in other.read_text()
    other.unlink()
    assert contents(tree) == before


def test_a_failed_rename_is_rolled_back(tree, monkeypatch):
    rename = os.replace
    tree.write("a", "old")
    tree.write("b", "old")
    before = contents(tree)
    monkeypatch.setattr(os, "replace", lambda new, path: rename(new, path + "/x" * path.endswith("/b")))
    with pytest.raises(Unsafe, match="cannot be written"):
        write(DiskTree(tree.root), [Rewrite("a", "old", "new"), Rewrite("b", "old", "new")])
    assert contents(tree) == before


def test_an_interruption_waits_for_the_last_file(tree, monkeypatch):
    rename = os.replace
    tree.write("a", "old")
    tree.write("b", "old")
    monkeypatch.setattr(os, "replace", lambda new, path: (rename(new, path), signal.raise_signal(signal.SIGINT)))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        write(DiskTree(tree.root), [Rewrite("a", "old", "new"), Rewrite("b", "old", "new")])
    signal.signal(signal.SIGINT, handler)
    assert contents(tree) == {"a": b"new", "b": b"new", "opscan.toml": b""}


def test_on_a_terminal_the_diff_has_colour_and_cannot_steer(tree):
    tree.operator("math/op", "// \x1b[2J\n" + BOTH)
    shown = run_on_terminal(tree, "migrate")
    assert "\x1b[32m+opbase::" in shown
    assert "// \\x1b[2J" in shown


def test_an_edit_made_meanwhile_is_not_lost(tree):
    tree.write("a", "edited")
    with pytest.raises(Unsafe, match="changed since"):
        write(DiskTree(tree.root), [Rewrite("a", "old", "new")])
    assert tree.read("a") == "edited"


def test_a_second_run_waits_and_builds_on_the_first(tree):
    tree.operator("math/op", BOTH + add("ascend310p"))
    before = set(contents(tree))
    options = {"cwd": tree.root, "env": ENVIRONMENT, "stderr": subprocess.PIPE, "text": True}
    with ExitStack() as runs:
        with locked_directory(tree.root, on_waiting=pytest.fail):
            command = [sys.executable, "-m", "opscan", "migrate", "--write", "--arch"]
            waiting = [runs.enter_context(subprocess.Popen([*command, arch], **options)) for arch in ("2201", "2002")]
            for run in waiting:
                assert run.stderr.readline().startswith("waiting for another")
            assert BOTH in tree.read(FILE)
        assert ["1 moved" in run.stderr.read() for run in waiting] == [True, True]
    assert by_arch("DAV_2201") + by_arch("DAV_2002") in tree.read(FILE)
    assert set(contents(tree)) == before


def test_a_later_run_removes_the_temporary_files_of_a_killed_one(tree):
    for file, text in OLD.items():
        tree.write(file, text)
    tree.write("math/op/.opscan-notes.tmp", "the user's own")
    before = contents(tree)
    killed_at_rename = (
        "import os, signal; from opscan.cli import run\n"
        "os.replace = lambda *_: os.kill(os.getpid(), signal.SIGKILL)\nrun()"
    )
    done = tree.call(sys.executable, "-c", killed_at_rename, "migrate", "--cmake-archs", "--write")
    assert done.returncode == -signal.SIGKILL
    assert len(contents(tree)) == len(before) + 3
    tree.output("migrate", "--cmake-archs")
    assert len(contents(tree)) == len(before) + 3

    with ExitStack() as cleanup:
        in_use = stage(str(tree.root / CMAKE), b"", cleanup)
        tree.output("migrate", "--cmake-archs", "--write")
        assert os.path.exists(in_use)
    assert contents(tree) == before | {file: text.encode() for file, text in NEW.items()}


def test_links_stay_and_widen_no_operator_unseen(tree):
    file = tree.operator("math/op", add("ascend950", "ascend310p"))
    link = tree.root / "experimental" / FILE
    link.parent.mkdir(parents=True)
    link.symlink_to(file)
    assert "symbolic link" in tree.error("migrate", "experimental", status=0)
    assert "another operator too" in tree.error("migrate", "--widen", "--write", "math/op", status=0)
    assert link.is_symlink()
    assert tree.lines("supports", "--soc", "ascend350") == []


def test_check_as_a_hook_runs_it(tree):
    tree.operator("math/op", BOTH)
    tree.operator("math/done", by_arch("DAV_2201"))
    for file in ("README.md", "docs/a.md", "math/op/op_kernel/op.cpp"):
        tree.write(file)
    before = contents(tree)
    assert tree.output("migrate", "--check", "README.md", "docs/a.md", "math/done/op_host/done_def.cpp") == ""
    assert tree.output("migrate", "--check", FILE, "math/op/op_kernel/op.cpp", status=1).count("+++") == 1
    assert contents(tree) == before


def test_an_operator_with_a_problem_is_skipped(tree):
    broken = tree.operator("math/op", BOTH + 'AICore().AddConfig(getenv("SOC"));')
    other = tree.operator("math/other", BOTH)
    said = tree.error("migrate", "--write", status=3)
    assert f"{FILE}:7: problem" in said
    assert said.endswith("2 operators: 1 moved (0 widened, 0 only in part), 1 skipped, 0 with nothing to move\n")
    assert BOTH in broken.read_text()
    assert BOTH not in other.read_text()
    assert tree.output("migrate", "--lenient") == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--check", "math/gone.cpp"], "does not exist"),
        ([".."], "outside the root"),
        (["math/op/gone.cpp"], "does not exist"),
        ([""], "does not exist"),
        (["docs"], "holds no operator"),
        (["--arch", "dav_3511"], "Did you mean dav_3510"),
        (["--write", "--check"], "either"),
    ],
)
def test_bad_usage(tree, arguments, message):
    tree.operator("math/op", BOTH)
    tree.write("docs/a.md")
    assert message in tree.error("migrate", *arguments)


def test_operators_by_name_or_type(tree):
    for name in ("one", "second_op", "other"):
        tree.operator(f"math/{name}", BOTH)
    tree.write("flat/op_host/two.cpp", definition(BOTH, "Left") + definition(BOTH, "Right"))
    said = tree.error("migrate", "one,SecondOp", "Left", status=0)
    moved = [line.split(":")[0] for line in said.splitlines() if line.startswith("moved")]
    assert moved == ["moved flat/op_host/two.cpp (left)", "moved math/one", "moved math/second_op"]


def test_a_root_without_operators_is_an_error(tree):
    assert "no operators under" in tree.error("migrate")


def test_the_sample_repository_keeps_its_socs(demo):
    def socs():
        return [demo.output("list", "--format", "csv", *tree) for tree in ([], ["--experimental"])]

    before = socs()
    assert demo.output("migrate", "--check", status=1)
    demo.output("migrate", "--write")
    assert socs() == before
    assert demo.output("migrate", "--check") == ""
