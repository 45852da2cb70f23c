import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.tree import add

UT = "  bash build.sh -u -j16"
LERP_HOST = "math/lerp/op_host/lerp_def.cpp"


def commands(tree, files, *flags):
    lines = tree.lines("gen-ci-cmd", *tree.changed(*files), *flags)
    assert (lines[0], lines[-1]) == (f"生成 {len(lines) - 2} 条命令:", "")
    return lines[1:-1]


def test_unit_tests_go_by_path(demo):
    files = ["math/outer/op_host/arch35/outer_tiling.cpp", "math/square/op_api/aclnn_square.h", LERP_HOST]
    assert commands(demo, files, "--cann_3rd_lib_path", "/opt/3rd") == [
        f"{UT} --ops=square --opapi --soc=ascend910b --cann_3rd_lib_path=/opt/3rd",
        f"{UT} --ops=lerp,outer --ophost --soc=ascend910b --cann_3rd_lib_path=/opt/3rd",
        f"{UT} --ops=outer --ophost --soc=ascend950 --cann_3rd_lib_path=/opt/3rd",
    ]


def test_what_selects_nothing_falls_back(demo):
    demo.write("math/CMakeLists.txt")
    demo.write("math/common/shared.h")
    files = ["math/lerp/README.md", "math/lerp/op_host/gone.cpp", "math/CMakeLists.txt", "math/common/shared.h"]
    every_kind = "--opapi --opgraph --ophost --opkernel --soc=ascend910b"
    assert commands(demo, files) == [f"{UT} --ops=is_finite {every_kind}"]
    assert commands(demo, files, "--experimental=TRUE") == [f"{UT} --experimental --ops=acos {every_kind}"]
    assert demo.output("gen-ci-cmd", *demo.changed(*files), "--list_ops") == ""
    demo.write("opscan.toml", '[ci]\ndefault-soc = "950"\nfallback-operator = "outer"\n')
    assert commands(demo, files) == [f"{UT} --ops=outer {every_kind.replace('910b', '950')}"]


def test_a_deleted_file_gives_a_kind_to_a_selected_operator(demo):
    assert commands(demo, ["math/lerp/CMakeLists.txt"]) == []
    files = ["math/lerp/CMakeLists.txt", "math/lerp/op_kernel/gone.h"]
    assert commands(demo, files) == [f"{UT} --ops=lerp --opkernel --soc=ascend910b"]


def test_a_listed_directory_gives_its_kind(demo):
    assert commands(demo, ["math/lerp/op_kernel/"]) == [f"{UT} --ops=lerp --opkernel --soc=ascend910b"]


def test_a_directory_with_tests_alone_is_selected(demo):
    demo.write("math/young/tests/ut/op_host/test_young.cpp")
    files = demo.changed("math/young/tests/ut/op_host/test_young.cpp")
    assert demo.output("gen-ci-cmd", *files, "--list_ops") == "young\n"


def test_framework_code_selects_host_tests(demo):
    plugins = ["common/src/framework/gelu_onnx_plugin.cpp", "common/tests/ut/framework/test_lerp_onnx_plugin.cpp"]
    for file in (*plugins, "math/outer/framework/outer_tf_plugin.cpp"):
        demo.write(file)
    assert commands(demo, [*plugins, "math/outer/framework/outer_tf_plugin.cpp", "math/lerp/op_kernel/lerp.cpp"]) == [
        f"{UT} --ops=gelu,outer --ophost --soc=ascend910b",
        f"{UT} --ops=lerp --opkernel --soc=ascend910b",
    ]


def test_package_keeps_those_with_a_kernel_for_the_default_soc(demo):
    demo.operator("math/bare", add("ascend910b"))
    files = demo.changed(LERP_HOST, "math/outer/op_host/outer_def.cpp", "math/bare/op_host/bare_def.cpp")
    assert demo.lines("gen-ci-cmd", *files, "--pkg=TRUE") == [
        "警告: 以下算子无 op_kernel 目录，出包命令中丢弃: bare",
        "生成 1 条命令:",
        "  bash build.sh --pkg -j16 --vendor_name=custom --ops=lerp",
        "",
    ]


def test_examples(demo):
    assert commands(demo, [LERP_HOST], "--run_example=TRUE", "--pkg=TRUE") == []
    assert commands(demo, [], "--run_example", "TRUE") == ["  bash build.sh --run_example is_finite eager cust"]
    assert commands(demo, [], "--run_example=TRUE", "--experimental") == [
        "  bash build.sh --experimental --run_example acos eager cust --vendor_name=experimental"
    ]


def test_exec_passes_names_as_text_and_stops_at_the_first_failure(demo):
    name = "$(touch pwned) a;b"
    demo.operator(f"math/{name}", add("ascend910b"), type="Odd")
    demo.write("build.sh", 'printf "[%s]" "$@" >> calls; echo >> calls; [[ $* != *--opkernel* ]] || exit 7\n')
    files = [f"math/{name}/op_host/{name}_def.cpp", "math/outer/op_kernel/outer.cpp", "math/outer/op_host/arch35/x.h"]
    lines = demo.lines("gen-ci-cmd", *demo.changed(*files), "--exec", cwd="math", status=1)
    assert demo.read("calls").splitlines() == [
        f"[-u][-j16][--ops={name},outer][--ophost][--soc=ascend910b]",
        "[-u][-j16][--ops=outer][--opkernel][--soc=ascend910b]",
    ]
    assert lines[-3] == f"命令成功: bash build.sh -u -j16 '--ops={name},outer' --ophost --soc=ascend910b"
    assert lines[-1] == "run ut fail: bash build.sh -u -j16 --ops=outer --opkernel --soc=ascend910b (返回码: 7)"
    assert not list(demo.root.rglob("pwned"))


def test_exec_runs_nothing_on_an_incomplete_answer(demo):
    demo.operator("math/lerp", 'AICore().AddConfig(getenv("S"));')
    demo.write("build.sh", "touch ran")
    assert "lerp_def.cpp:5" in demo.error("gen-ci-cmd", *demo.changed(LERP_HOST), "--pkg=TRUE", "--exec", status=3)
    assert not (demo.root / "ran").exists()
    demo.output("gen-ci-cmd", *demo.changed(LERP_HOST), "--exec")  # unit tests go by path alone
    assert (demo.root / "ran").exists()


def test_a_name_with_a_comma_is_refused(demo):
    demo.operator("math/a,b", type="A")
    assert "comma list" in demo.error("gen-ci-cmd", *demo.changed("math/a,b/op_host/a,b_def.cpp"), "--list_ops")


@pytest.mark.parametrize(
    "listed",
    [
        "\ufeffmath/加法/op_kernel/k.h\r\n\r\n# 注释\r\nmath/lerp/op_kernel/lerp.cpp",
        "./math/加法/op_kernel/k.h\n  .\\math\\lerp\\op_kernel\\lerp.cpp  \n",
        '"math/\\345\\212\\240\\346\\263\\225/op_kernel/k.h"\n"math\\lerp\\op_kernel\\lerp.cpp"\n',
        "{root}/math/加法/op_kernel/k.h\nmath//lerp/op_kernel/lerp.cpp\n",
    ],
)
def test_lists_as_people_save_them(demo, listed):
    demo.write("math/加法/op_kernel/k.h")
    assert demo.output("gen-ci-cmd", "-f", "-", "--list_ops", input=listed.format(root=demo.root)) == "lerp,加法\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LERP_HOST.encode("utf-16"), "UTF-8"),
        ("math/加法/x.h".encode("gbk"), "UTF-8"),
        (f"M\t{LERP_HOST}", "--name-only"),
        ("\n../elsewhere/x.h", "list.txt:2: ../elsewhere/x.h is outside the root"),
        (None, "No such file"),
    ],
)
def test_unusable_lists(demo, content, cause):
    if content:
        demo.write("list.txt", content)
    assert cause in demo.error("gen-ci-cmd", "-f", "list.txt")


def test_precise_tests_each_operator_on_its_own_socs(demo):
    demo.operator("math/old", add("ascend310p"))
    files = ["math/outer/CMakeLists.txt", "math/old/op_host/old_def.cpp", LERP_HOST]
    assert commands(demo, files, "--precise") == [
        f"{UT} --ops=lerp,old --ophost --soc=ascend910b",
        f"{UT} --ops=lerp,outer --ophost --soc=ascend950",
        f"{UT} --ops=outer --opkernel --soc=ascend950",
    ]
    header = ["conversion/concat/op_kernel/arch35/copy_rows.h"]
    assert commands(demo, header, "--precise", "--pkg=TRUE")[-1].endswith("--ops=concat,stack --soc=ascend950")
    assert demo.output("gen-ci-cmd", *demo.changed(*header), "--precise", "--list_ops", "--experimental=TRUE") == ""


@pytest.mark.parametrize("flags", [[], ["--pkg"], ["--run_example"], ["--experimental"]])
def test_no_fallback_on_an_operator_that_the_repository_lacks(tree, flags):
    tree.operator("nn/pick", add("ascend910b"))
    tree.write("README.md")
    done = tree.run("gen-ci-cmd", *tree.changed("README.md"), *flags)
    assert (done.returncode, done.stdout) == (0, "生成 0 条命令:\n\n")
    assert "fallback-operator in opscan.toml" in done.stderr


def test_a_changed_operator_that_gets_no_command_is_named(tree):
    tree.operator("nn/pick", add("ascend950"))
    said = tree.error("gen-ci-cmd", *tree.changed("nn/pick/op_host/pick_def.cpp"), "--pkg", status=0)
    assert "no changed operator (pick) can be built for ascend910b" in said


def test_a_configured_fallback_that_is_no_operator_is_warned_of(demo):
    demo.write("opscan.toml", '[ci]\nfallback-operator = "gone"')
    assert "names gone, which is no operator" in demo.error("gen-ci-cmd", *demo.changed(), status=0)


def test_a_build_below_the_root_gets_its_own_script_and_names(tree):
    tree.write("opscan.toml", '[layout]\ngroups = ["csrc/nn/sorting"]')
    tree.write("csrc/CMakeLists.txt", "project(ops)")
    tree.write("csrc/cmake/flags.cmake")
    tree.write("csrc/build.sh", 'echo "$@" > called')
    tree.operator("csrc/nn/sorting/merge", add("ascend910b"))
    files = ["csrc/nn/sorting/merge/op_host/merge_def.cpp"]
    assert commands(tree, files) == ["  bash csrc/build.sh -u -j16 --ops=sorting --ophost --soc=ascend910b"]
    tree.output("gen-ci-cmd", *tree.changed(*files), "--exec")
    assert "--ops=sorting" in tree.read("called")


def wait_until_asleep(process):
    """On a busy machine, the build may speak before opscan has returned from starting it."""
    while process.poll() is None and "State:\tS" not in Path(f"/proc/{process.pid}/status").read_text():
        os.sched_yield()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_ends_the_build_and_all_that_it_started(demo, ending):
    """Every process of the build holds the pipe open, so the output ends only when the last has gone."""
    stubborn = "trap '' TERM;" if ending == signal.SIGTERM else ""
    demo.write("build.sh", f"trap 'echo cleaned; exit' TERM\n({stubborn} echo started; exec sleep 100) &\nwait\n")
    command = [sys.executable, "-m", "opscan", "gen-ci-cmd", *demo.changed(LERP_HOST), "--exec"]

    def with_default_action():  # a test run in the background inherits these signals as ignored
        signal.signal(ending, signal.SIG_DFL)

    with subprocess.Popen(command, cwd=demo.root, stdout=subprocess.PIPE, preexec_fn=with_default_action) as process:
        assert b"started\n" in iter(process.stdout.readline, b"")
        wait_until_asleep(process)
        process.send_signal(ending)
        rest, _ = process.communicate(timeout=60)
    assert rest == b"cleaned\n"
    assert process.returncode in (-ending, 128 + ending)
