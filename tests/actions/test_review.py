import pytest

from tests.actions.runner import run_action
from tests.support.tree import Tree, add, definition

OUTER = "ops/math/outer/op_host/outer_def.cpp"


def review(checkout, **inputs):
    return run_action("review", checkout, **{"root": "ops", "base": "master", **inputs})


def test_a_harmless_change_passes(checkout):
    run = review(checkout, fail_on_breaking="true")
    assert (run.status, run.outputs) == (0, {"breaking": "false"}), run.log
    assert "No change to support" in run.summary


@pytest.mark.parametrize(
    ("inputs", "status", "breaking"),
    [
        ({"findings": "annotate"}, 0, "true"),
        ({"findings": "annotate", "fail_on_breaking": "true"}, 1, "true"),
        ({"findings": "annotate", "fail_on_breaking": "true", "allow": "lerp, Outer\n"}, 0, "false"),
        ({}, 1, "true"),
    ],
)
def test_a_typo_is_summed_up_and_annotated(checkout, inputs, status, breaking):
    checkout.replace(OUTER, "ascend950", "ascend905")
    run = review(checkout, **inputs)
    assert (run.status, run.outputs["breaking"]) == (status, breaking), run.log
    assert "No longer supported (1): Outer" in run.summary
    annotations = [line for line in run.log.splitlines() if f" file={OUTER}," in line]
    assert any("soc-removed" in line for line in annotations)
    assert any("unknown-soc" in line for line in annotations)


def test_what_cannot_be_decided_fails_after_the_summary(checkout):
    checkout.replace(OUTER, '"ascend950"', 'getenv("SOC")')
    run = review(checkout, findings="off")
    assert run.status == 3
    assert "may be incomplete" in run.summary


@pytest.mark.parametrize("inputs", [{"base": ""}, {"findings": "yes"}, {"fail_on_breaking": "yes"}])
def test_unusable_input_fails(checkout, inputs):
    run = review(checkout, **inputs)
    assert (run.status, run.summary) == (2, "")
    assert "::error::" in run.log


BOTH = add("ascend910b", "ascend950")


def check_out(hub, *options, branch):
    hub.git("config", "uploadpack.allowAnySHA1InWant", "true")
    hub.git("config", "uploadpack.allowFilter", "true")
    hub.git("clone", "-q", "--depth=1", *options, "-b", branch, hub.root.as_uri(), "../job")
    return Tree(hub.root.parent / "job")


def head(tree):
    return tree.git("rev-parse", "HEAD").strip()


@pytest.mark.parametrize("branch", ["merged", "topic"])
@pytest.mark.parametrize("options", [(), ("--filter=blob:none",), ("--filter=tree:0",)])
def test_only_the_pull_requests_own_changes_count(tree, branch, options):
    tree.operator("math/theirs", BOTH)
    tree.operator("math/mine", add("ascend910b"))
    tree.commit()
    reported = head(tree)
    tree.operator("math/theirs", add("ascend910b", "x"))
    tree.commit()
    tree.git("checkout", "-qb", "topic")
    tree.operator("math/mine", BOTH)
    tree.commit()
    tree.git("checkout", "-qb", "merged", "master")
    tree.git("merge", "-q", "--no-ff", "topic", "-m", "merge")
    event = {
        "base": reported,
        "GITHUB_EVENT_NAME": "pull_request",
        "GITHUB_SHA": head(tree),
        "GITHUB_BASE_REF": "master",
    }
    run = run_action("review", check_out(tree, *options, branch=branch), event, fail_on_breaking="true")
    assert run.status == 0, run.log
    assert "Mine" in run.summary
    assert "Theirs" not in run.summary + run.log


@pytest.mark.parametrize("fail_on_breaking", ["false", "true"])
def test_what_fails_the_step_is_among_the_first_ten_errors(tree, fail_on_breaking):
    for number in range(12):
        tree.operator(f"math/op{number}", BOTH)
    tree.commit()
    tree.git("checkout", "-qb", "topic")
    for number in range(12):
        tree.operator(f"math/op{number}", add("ascend910b"))
    tree.operator("math/typo", add("ascend905"))
    run = run_action("review", tree, base="master", fail_on_breaking=fail_on_breaking)
    shown = "".join([line for line in run.log.splitlines() if line.startswith("::error")][:10])
    assert run.status == 1
    assert "unknown-soc" in shown
    assert "soc-removed" in shown
    assert "math/typo/op_host/typo_def.cpp:5: error:" in run.summary.partition("Operator support")[0]


def test_a_release_or_a_trailer_accepts_a_loss(tree):
    tree.operator("math/abs", add("ascend910b"))
    tree.commit()
    tree.git("tag", "-am", "release", "v1.0")
    tree.operator("math/abs", BOTH)
    tree.commit()
    tree.git("checkout", "-qb", "topic")
    tree.operator("math/abs", add("ascend910b") + "// not yet")
    tree.git("commit", "-qam", "Take it back\n\nOpscan-Allow: abs")
    tree.commit()
    job = check_out(tree, "--filter=blob:none", "--no-tags", branch="topic")
    for inputs, status in ({"released": "v1.0"}, 0), ({"allow_from_commits": "true"}, 0), ({}, 1):
        run = run_action("review", job, base="master", fail_on_breaking="true", **inputs)
        assert run.status == status, run.log


def test_a_pull_request_cannot_open_a_directory(checkout):
    outside = checkout.write("../outside/soc.h", '#define SOC "sesame"').parent
    checkout.write("ops/opscan.toml", f'allow-dirs = ["{outside}"]\ninclude-dirs = ["{outside}"]')
    checkout.write(OUTER, definition("this->AICore().AddConfig(SOC);", "Outer", '#include "soc.h"\n'))
    run = review(checkout)
    assert run.status
    assert "leads out of the work tree" in run.summary
    assert "sesame" not in run.summary + run.log
    assert "sesame" in review(checkout, allow_dirs=str(outside)).log
