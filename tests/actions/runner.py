"""Runs the shell steps of an action as a runner would."""

import re
from typing import NamedTuple

import yaml

from tests.support.tree import BIN, PROJECT


class Run(NamedTuple):
    status: int
    outputs: dict
    log: str
    summary: str


def load_action(name):
    return yaml.safe_load((PROJECT / ".github/actions" / name / "action.yml").read_text())


def run_action(name, checkout, event=None, **inputs):
    """`event` has the runner's own variables, and under "base" the base that the event reports."""
    action = load_action(name)
    variables = dict(event or {})
    context = {"github.event.pull_request.base.sha": variables.pop("base", "")}

    def value_of(expression):
        return next(filter(None, map(context.get, expression[1].split(" || "))), "")

    def expand(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", value_of, text)

    given = {"executable": f"{BIN}/opscan", **inputs}
    for key, described in action["inputs"].items():
        context[f"inputs.{key}"] = given.pop(key.replace("-", "_"), expand(described["default"]))
    assert not given

    summary = checkout.write("../summary")
    log = ""
    for step in action["runs"]["steps"]:
        assert "${{" not in step["run"]  # or an input would be run as code
        output = checkout.write("../output")
        environment = {key: expand(value) for key, value in step["env"].items()}
        environment |= variables | {"GITHUB_OUTPUT": output, "GITHUB_STEP_SUMMARY": summary}
        done = checkout.call("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], env=environment)
        log += done.stdout + done.stderr
        for line in output.read_text().splitlines():
            key, _, value = line.partition("=")
            context[f"steps.{step['id']}.outputs.{key}"] = value
        if done.returncode:
            break
    outputs = {key: expand(described["value"]) for key, described in action["outputs"].items()}
    return Run(done.returncode, outputs, log, summary.read_text())
