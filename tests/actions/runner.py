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


def run_action(name, checkout, **inputs):
    action = load_action(name)
    context = {}

    def expand(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda expression: context.get(expression[1], ""), text)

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
        environment |= {"GITHUB_OUTPUT": output, "GITHUB_STEP_SUMMARY": summary}
        done = checkout.call("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], env=environment)
        log += done.stdout + done.stderr
        for line in output.read_text().splitlines():
            key, _, value = line.partition("=")
            context[f"steps.{step['id']}.outputs.{key}"] = value
        if done.returncode:
            break
    outputs = {key: expand(described["value"]) for key, described in action["outputs"].items()}
    return Run(done.returncode, outputs, log, summary.read_text())
