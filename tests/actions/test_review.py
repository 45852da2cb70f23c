import pytest

from tests.actions.runner import load_action, run_action

OUTER = "ops/math/outer/op_host/outer_def.cpp"


def review(checkout, **inputs):
    return run_action("review", checkout, **{"root": "ops", "base": "master", **inputs})


def test_both_actions_install_and_fetch_in_the_same_way():
    assert load_action("review")["runs"]["steps"][:2] == load_action("matrix")["runs"]["steps"][:2]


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
