"""The output of `opscan check`, for people and for the systems that annotate a change."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from opscan.checks.baseline import Entry
from opscan.checks.finding import ERROR, WARNING, Extent, Finding, Rule
from opscan.report import plain, rules
from opscan.version import __version__

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_GITHUB_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_TEXT | str.maketrans({":": "%3A", ",": "%2C"})


def described(finding: Finding) -> str:
    """The message, which names the operator where the path does not, as in a shared header."""
    operator = finding.operator or "."
    is_plain = operator == "." or f"{finding.file}/".startswith(f"{operator}/")
    return finding.message if is_plain else f"{finding.message} (in {operator})"


def as_text(findings: Sequence[Finding], _: Sequence[Rule]) -> str:
    lines = (f"{each.file}:{each.line}: {each.severity}: {described(each)} [{each.rule}]" for each in findings)
    return "".join(plain.printable(line) + "\n" for line in lines)


def as_json(findings: Sequence[Finding], _: Sequence[Rule]) -> str:
    keys = ("rule", "severity", "operator", "file", "line", "message")
    return plain.as_json(findings=[{key: getattr(each, key) for key in keys} for each in findings])


def as_github(findings: Sequence[Finding], _: Sequence[Rule]) -> str:
    lines = (
        f"::{each.severity} file={each.file.translate(_GITHUB_PROPERTY)},line={each.line},title={each.rule}"
        f"::{described(each).translate(_GITHUB_TEXT)}"
        for each in findings
    )
    return "".join(plain.printable(line) + "\n" for line in lines)


def as_gitlab(findings: Sequence[Finding], _: Sequence[Rule]) -> str:
    return _dump(
        [
            {
                "description": described(each),
                "check_name": each.rule,
                "fingerprint": fingerprint,
                "severity": "major" if each.severity == ERROR else "minor",
                "location": {"path": each.file, "lines": {"begin": each.line}},
            }
            for each, fingerprint in _with_fingerprints(findings)
        ]
    )


def as_sarif(findings: Sequence[Finding], applied: Sequence[Rule]) -> str:
    from urllib.parse import quote

    def message(text: str) -> dict[str, str]:
        return {"text": text.replace("{", "{{").replace("}", "}}")}  # single braces mark placeholders

    positions = {rule.name: index for index, rule in enumerate(applied)}
    descriptors = [
        {
            "id": rule.name,
            "shortDescription": message(rule.summary),
            "fullDescription": message(" ".join((rule.why or rule.summary).split())),
            "help": message(rules.explanation(rule)),
            "defaultConfiguration": {"level": rule.severity},
        }
        for rule in applied
    ]
    results = [
        {
            "ruleId": each.rule,
            "ruleIndex": positions[each.rule],
            "level": each.severity,
            "message": message(described(each)),
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {
                            "uri": quote(each.file, errors="surrogateescape"),
                            "uriBaseId": "%SRCROOT%",
                        },
                        "region": {"startLine": each.line},
                    }
                }
            ],
            "partialFingerprints": {"opscan/v1": fingerprint},
        }
        for each, fingerprint in _with_fingerprints(findings)
    ]
    tool = {"driver": {"name": "opscan", "version": __version__, "rules": descriptors}}
    return _dump({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [{"tool": tool, "results": results}]})


def _with_fingerprints(findings: Sequence[Finding]) -> Iterator[tuple[Finding, str]]:
    """A fingerprint outlasts moved lines. Findings that are otherwise alike are told apart by their order."""
    from hashlib import sha256

    seen: Counter[Entry] = Counter()
    for each in findings:
        seen[entry := Entry.of(each)] += 1
        identity = "\0".join((*entry, str(seen[entry])))
        yield each, sha256(identity.encode("utf-8", "backslashreplace")).hexdigest()[:32]


def _dump(content: object) -> str:
    import json

    return json.dumps(content, indent=2) + "\n"


def summary(findings: Sequence[Finding], hidden: int, extent: Extent) -> str:
    """`hidden` is the number of findings that the baseline accepted."""
    errors = sum(each.severity == ERROR for each in findings)
    found = _counts({ERROR: errors, WARNING: len(findings) - errors})
    checked = _counts({"operator": extent.operators, "source file": extent.sources})
    if extent.has_kernel_options:
        checked.append("ascendc_config.json")
    if not (checked or found):
        return "opscan: nothing to check: no operator is at these paths, or all are excluded"
    line = f"opscan: {' and '.join(found) or 'no findings'} in {' and '.join(checked) or 'the baseline'}"
    if hidden:
        line += f", with {hidden} more in the baseline"
    worst = min(findings, key=lambda each: each.severity != ERROR, default=None)
    return f"{line}; see `opscan rules {worst.rule}`" if worst else line


def _counts(numbers: dict[str, int]) -> list[str]:
    return [plain.counted(number, noun) for noun, number in numbers.items() if number]


FORMATS: dict[str, Callable[[Sequence[Finding], Sequence[Rule]], str]] = {
    "text": as_text,
    "json": as_json,
    "github": as_github,
    "gitlab": as_gitlab,
    "sarif": as_sarif,
}
