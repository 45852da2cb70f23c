"""The output of `opscan check`, for people and for the systems that annotate a change."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from opscan.checks.baseline import Entry
from opscan.checks.finding import ERROR, WARNING, Extent, Finding, Rule
from opscan.checks.run import Outcome
from opscan.report import plain, rules
from opscan.report.annotations import annotation
from opscan.tree.local import prefix_from_top
from opscan.tree.paths import is_within
from opscan.version import __version__

_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_GITLAB_SEVERITIES = {ERROR: "major", WARNING: "minor"}
_FIX_OPTIONS = {"safe": "--fix", "unsafe": "--fix --unsafe-fixes"}
# These find a file by its path from the top of the git repository, which may lie above the root.
_READ_BY_GIT_HOSTS = ("github", "gitlab", "sarif")


def described(finding: Finding) -> str:
    """The message, with the options that fix it.

    It names the operator where the path does not, as in a shared header.
    """
    message = finding.message
    if not (is_within(finding.file, finding.operator or ".") or f" {finding.operator}/" in message):
        message += f" (in {finding.operator})"
    if finding.fix:
        message += f" (fixable with {_FIX_OPTIONS[finding.fix.safety]})"
    return message


def formatted(form: str, findings: Sequence[Finding], applied: Sequence[Rule], root: str) -> str:
    """The report in one of the `FORMATS`."""
    if form in _READ_BY_GIT_HOSTS:
        start = prefix_from_top(root)
        findings = [_seen_from_top(finding, start) for finding in findings]
    return FORMATS[form](findings, applied)


def _seen_from_top(finding: Finding, start: str) -> Finding:
    operator = finding.operator and os.path.normpath(start + finding.operator)
    return finding._replace(file=os.path.normpath(start + finding.file), operator=operator)


def as_text(findings: Sequence[Finding], _: Sequence[Rule]) -> str:
    lines = []
    for finding in findings:
        line = (
            f"{finding.file}:{finding.line}: {finding.severity}: "
            f"{described(finding)} [{finding.rule}]"
        )
        # In a log of GitHub's, such a path would be a workflow command.
        if line.lstrip().startswith("::"):
            line = f"./{line}"
        lines.append(plain.printable(line) + "\n")
    return "".join(lines)


def as_json(findings: Sequence[Finding], _: Sequence[Rule]) -> str:
    keys = ("rule", "severity", "operator", "file", "line", "message")
    return plain.as_json(
        findings=[
            {key: getattr(finding, key) for key in keys}
            | {"fix": finding.fix.safety if finding.fix else None}
            for finding in findings
        ]
    )


def as_github(findings: Sequence[Finding], _: Sequence[Rule]) -> str:
    return "".join(
        annotation(finding.severity, finding.file, finding.line, finding.rule, described(finding))
        for finding in findings
    )


def as_gitlab(findings: Sequence[Finding], _: Sequence[Rule]) -> str:
    issues = [
        {
            "description": plain.printable(described(finding)),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": _GITLAB_SEVERITIES[finding.severity],
            "location": {"path": finding.file, "lines": {"begin": finding.line}},
        }
        for finding, fingerprint in _with_fingerprints(findings)
    ]
    return json.dumps(issues, indent=2) + "\n"


def as_sarif(findings: Sequence[Finding], applied: Sequence[Rule]) -> str:
    positions = {rule.name: index for index, rule in enumerate(applied)}
    results = [
        _sarif_result(finding, positions[finding.rule], fingerprint)
        for finding, fingerprint in _with_fingerprints(findings)
    ]
    driver = {"name": "opscan", "version": __version__, "rules": list(map(_sarif_rule, applied))}
    log = {
        "$schema": _SARIF_SCHEMA,
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }
    return json.dumps(log, indent=2) + "\n"


def _sarif_rule(rule: Rule) -> dict[str, object]:
    return {
        "id": rule.name,
        "shortDescription": _sarif_message(_one_line(rule.summary)),
        "fullDescription": _sarif_message(_one_line(rule.why or rule.summary)),
        "help": _sarif_message(rules.explanation(rule)),
        "defaultConfiguration": {"level": rule.severity},
    }


def _sarif_result(finding: Finding, rule_index: int, fingerprint: str) -> dict[str, object]:
    from urllib.parse import quote

    location = {
        "artifactLocation": {
            "uri": quote(finding.file, errors="surrogateescape"),
            "uriBaseId": "%SRCROOT%",
        },
        "region": {"startLine": finding.line},
    }
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _sarif_message(plain.printable(described(finding))),
        "locations": [{"physicalLocation": location}],
        # GitHub reads only the second one.
        "partialFingerprints": {
            "opscan/v1": fingerprint,
            "primaryLocationLineHash": f"{fingerprint[:16]}:1",
        },
    }


def _one_line(text: str) -> str:
    return plain.printable(" ".join(text.split()))


def _sarif_message(text: str) -> dict[str, str]:
    """Single braces would mark placeholders."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _with_fingerprints(findings: Sequence[Finding]) -> Iterator[tuple[Finding, str]]:
    """A fingerprint stays the same when lines move.

    Findings that are alike are told apart by their order.
    """
    from hashlib import sha256

    seen: Counter[Entry] = Counter()
    for finding in findings:
        entry = Entry.of(finding)
        seen[entry] += 1
        identity = "\0".join((*entry, str(seen[entry])))
        yield finding, sha256(identity.encode("utf-8", "backslashreplace")).hexdigest()[:32]


def summary(outcome: Outcome, extent: Extent) -> str:
    findings = outcome.findings
    errors = [finding for finding in findings if finding.severity == ERROR]
    found = _counts({ERROR: len(errors), WARNING: len(findings) - len(errors)})
    checked = [
        *_counts({"operator": extent.operators, "source file": extent.sources}),
        *extent.files,
    ]
    if not (checked or found or outcome.in_baseline or outcome.in_base):
        return "opscan: nothing to check: no operator is at these paths, or all are excluded"
    nothing = "no findings" if outcome.in_base is None else "no new findings"
    line = f"opscan: {' and '.join(found) or nothing}"
    if checked:
        line += f" in {' and '.join(checked)}"
    if outcome.in_baseline:
        line += f", with {outcome.in_baseline} more in the baseline"
    if outcome.in_base:
        line += f", and {outcome.in_base} from before the change"
    elif outcome.in_base == 0 and not (findings or outcome.in_baseline):
        line += ", and no findings from before"
    if findings:
        worst = (errors or findings)[0]
        line += f"; see `opscan rules {worst.rule}`"
    return line


def offer_of_fixes(findings: Sequence[Finding]) -> str | None:
    counts = Counter(finding.fix.safety for finding in findings if finding.fix)
    offers = [
        f"{counts[safety]} with {options}"
        for safety, options in _FIX_OPTIONS.items()
        if counts[safety]
    ]
    if not offers:
        return None
    return f"opscan: you can fix {', and another '.join(offers)}; --diff shows the edits first"


def _statistics(findings: Sequence[Finding]) -> list[dict[str, str | int]]:
    """A rule that has given both errors and warnings has a row for each."""
    counts = Counter((finding.rule, finding.severity) for finding in findings)
    fixes = Counter((each.rule, each.severity, each.fix.safety) for each in findings if each.fix)
    return [
        {
            "count": count,
            "rule": rule,
            "severity": severity,
            "safe_fixes": fixes[rule, severity, "safe"],
            "unsafe_fixes": fixes[rule, severity, "unsafe"],
        }
        for (rule, severity), count in sorted(counts.items(), key=lambda row: (-row[1], row[0]))
    ]


def statistics_as_text(findings: Sequence[Finding]) -> str:
    rows = [[str(value) for value in row.values()] for row in _statistics(findings)]
    if not rows:
        return ""
    rows.insert(0, ["count", "rule", "severity", "safe fixes", "unsafe fixes"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def statistics_as_json(findings: Sequence[Finding]) -> str:
    return plain.as_json(statistics=_statistics(findings))


def _counts(numbers: dict[str, int]) -> list[str]:
    return [plain.counted(number, noun) for noun, number in numbers.items() if number]


FORMATS: dict[str, Callable[[Sequence[Finding], Sequence[Rule]], str]] = {
    "text": as_text,
    "json": as_json,
    "github": as_github,
    "gitlab": as_gitlab,
    "sarif": as_sarif,
}
STATISTICS = {"text": statistics_as_text, "json": statistics_as_json}
