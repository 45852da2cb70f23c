"""Paths, rule choices, exit codes and formats."""

import json

import pytest

from opscan.checks.rules import signatures
from tests.support.terminal import run_on_terminal
from tests.support.tree import PROJECT, add, by_arch, definition

OPTIONS = "scripts/kernel/binary_config/ascendc_config.json"
UNDECIDED = 'AICore().AddConfig(getenv("SOC"));'


@pytest.fixture
def faulty(tree):
    tree.operator("math/abs", add("ascend95"), cmake="")
    tree.operator("math/neg", add("ascend950"))
    tree.operator("experimental/math/abs", add("ascend91"), type="NewAbs")
    tree.operator("nn/relu", by_arch("DAV_3510") + add("ascend350"))
    tree.write("docs/guide.md")
    return tree


def operators(tree, *arguments, **options):
    done = tree.run("check", "--format", "json", *arguments, **options)
    return [finding["operator"] for finding in json.loads(done.stdout)["findings"]]


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ([], ["experimental/math/abs", "math/abs", "nn/relu"]),
        (["."], ["experimental/math/abs", "math/abs", "nn/relu"]),
        (["math"], ["math/abs"]),
        (["math/abs/CMakeLists.txt", "math/abs/op_host/abs_def.cpp", "./math/abs/"], ["math/abs"]),
        (["experimental\\math\\abs"], ["experimental/math/abs"]),
        (["math/neg", "docs", "docs/guide.md", "opscan.toml"], []),
    ],
)
def test_paths_choose_operators(faulty, paths, expected):
    assert operators(faulty, *paths) == expected


def test_paths_start_at_the_current_directory(faulty):
    assert operators(faulty, "op_host", cwd="math/abs") == ["math/abs"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["math/neg", "math/gone"], "math/gone does not exist"),
        ([""], "'' does not exist"),
        ([".."], "outside the root"),
        (["--select", "unknown-sco"], "unknown rule 'unknown-sco'. Did you mean unknown-soc"),
        (["--ignore", "unknown-soc,nope"], "unknown rule 'nope'"),
        (["--select", "raw-dl-call"], "add --pack hccl"),
        (["--pack", "hcl"], "unknown pack 'hcl'. Did you mean hccl?"),
        (["--pack", "gone.toml"], "cannot read the pack gone.toml"),
        (["--write-baseline", ""], "--write-baseline is empty"),
        (["--baseline", "gone.json"], "cannot read the baseline gone.json"),
    ],
)
def test_bad_usage(faulty, arguments, message):
    assert message in faulty.error("check", *arguments)


def test_no_operators_is_an_error_but_a_stray_file_passes(tree):
    assert "no operators under" in tree.error("check")
    assert "nothing to check" in tree.error("check", "opscan.toml", status=0)


def test_warnings_fail_only_when_strict(faulty):
    assert "warning" in faulty.output("check", "nn")
    faulty.output("check", "nn", "--strict", status=1)
    faulty.write("opscan.toml", "[check]\nstrict = true")
    faulty.output("check", "nn", status=1)


@pytest.mark.parametrize(
    ("config", "arguments", "expected"),
    [
        ('exclude = ["experimental"]', [], ["math/abs", "nn/relu"]),
        ('exclude = ["experimental"]', ["experimental/math/abs/op_host/abs_def.cpp"], []),
        ('ignore = ["unknown-soc", "raw-dl-call"]', [], ["nn/relu"]),
        ('ignore = ["unknown-soc"]', ["--select", "unknown-soc", "math"], ["math/abs"]),
        ('select = ["unknown-soc"]', ["--select", "duplicate-registration"], ["nn/relu"]),
        ('per-path-ignore = { "**/abs" = ["unknown-soc"], "nn" = ["unknown-soc"] }', [], ["nn/relu"]),
    ],
)
def test_configured_choices(faulty, config, arguments, expected):
    faulty.write("opscan.toml", f"[check]\n{config}")
    assert operators(faulty, *arguments) == expected


def test_unknown_rule_in_the_config(faulty):
    faulty.write("opscan.toml", '[check.per-path-ignore]\nmath = ["nope"]')
    assert "opscan.toml: unknown rule 'nope'" in faulty.error("check")


def test_kernel_options_follow_the_paths(faulty):
    entries = [{"name": "Neg", "compute_units": ["ascend950"], "auto_sync": setting} for setting in (True, False)]
    faulty.write(OPTIONS, json.dumps(entries))
    assert operators(faulty, OPTIONS) == operators(faulty, "math/neg") == ["math/neg"]
    assert operators(faulty, "math/abs") == ["math/abs"]


def test_an_undecided_call_is_never_passed_over(tree):
    tree.operator("math/abs", UNDECIDED)
    assert ": error: " in tree.output("check", status=1)
    assert ": warning: " in tree.output("check", "--lenient")
    assert "may be incomplete" in tree.error("check", "--select", "unknown-soc", status=3)
    assert tree.output("check", "--ignore", "unresolved-registration") == ""
    assert tree.output("check", "--pack", "ge", "--select", "unclosed-library") == ""
    tree.output("check", "--write-baseline", "known.json")
    assert tree.output("check", "--baseline", "known.json", "--select", "unknown-soc") == ""


def test_an_undecided_signature_matters_only_to_the_rules_about_signatures(tree):
    tree.operator("math/abs", 'Input("x").DataType(TypesFromElsewhere());\n' + add("ascend950"))
    assert tree.output("check").endswith("[unresolved-signature]\n")
    assert "may be incomplete" in tree.error("check", "--select", "missing-binary", status=3)
    assert tree.output("check", "--select", "unknown-soc") == ""
    assert tree.output("check", "--ignore", ",".join(rule.name for rule in signatures.FOR_OPERATORS)) == ""


def test_many_operators_give_each_finding_once(tree):
    for number in range(120):
        tree.operator(f"math/op{number:03}", add("ascend95"))
    assert operators(tree) == [f"math/op{number:03}" for number in range(120)]


def test_terminal_shows_the_source_line(faulty):
    faulty.replace("math/abs/op_host/abs_def.cpp", '"ascend95");', '"ascend95"); // [bold]\x1b[2J')
    shown = run_on_terminal(faulty, "check", "math/abs")
    assert 'AddConfig("ascend95"); // [bold]\\x1b[2J' in shown
    assert "AddConfig" not in faulty.output("check", "math/abs", status=1)


def test_json(faulty):
    answer = faulty.json("check", "math", status=1)
    assert answer["schema"] == 1
    assert list(answer["findings"][0]) == ["rule", "severity", "operator", "file", "line", "message", "fix"]


def test_github_annotations_are_escaped(tree):
    tree.operator("a,b:c%/abs", add("5%\\n::error::x"))
    [line] = tree.lines("check", "--format", "github", status=1)
    assert line.startswith('::error file=a%2Cb%3Ac%25/abs/op_host/abs_def.cpp,line=5,title=unknown-soc::"5%25%0A::')


def test_gitlab_fingerprints_are_unique_and_outlast_moved_lines(tree):
    def issues():
        return json.loads(tree.output("check", "--format", "gitlab", "--select", "unknown-soc", status=1))

    tree.operator("math/abs", add("x", "x", "y"))
    before = issues()
    tree.operator("math/abs", "\n\n" + add("x", "x", "y"))
    assert [issue["fingerprint"] for issue in before] == [issue["fingerprint"] for issue in issues()]
    assert len({issue["fingerprint"] for issue in before}) == 3
    assert before[0]["location"] == {"path": "math/abs/op_host/abs_def.cpp", "lines": {"begin": 5}}
    assert (before[0]["check_name"], before[0]["severity"]) == ("unknown-soc", "major")


def test_sarif(tree):
    tree.operator("数 学/abs", add("{0}"))
    log = json.loads(tree.output("check", "--format", "sarif", status=1))
    [run] = log["runs"]
    [result] = run["results"]
    assert log["version"] == "2.1.0"
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "unknown-soc"
    assert result["message"]["text"].startswith('"{{0}}"')
    location = result["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"] == "%E6%95%B0%20%E5%AD%A6/abs/op_host/abs_def.cpp"
    assert location["region"] == {"startLine": 5}
    tree.operator("数 学/abs", "\n" + add("{0}"))
    [moved] = json.loads(tree.output("check", "--format", "sarif", status=1))["runs"][0]["results"]
    line_hash = "primaryLocationLineHash"
    assert moved["partialFingerprints"][line_hash] == result["partialFingerprints"][line_hash]


def test_reports_for_git_hosts_give_paths_from_the_top(tree):
    def report(form):
        return tree.output("check", "--root", "csrc", "--format", form, status=1)

    tree.operator("csrc/math/abs", add("x"))
    tree.commit()
    file = "math/abs/op_host/abs_def.cpp"
    assert report("github").startswith(f"::error file=csrc/{file},")
    assert "(in " not in report("github")
    assert json.loads(report("gitlab"))[0]["location"]["path"] == f"csrc/{file}"
    assert f'"uri": "csrc/{file}"' in report("sarif")
    assert report("text").startswith(file)
    assert json.loads(report("json"))["findings"][0]["file"] == file


@pytest.mark.parametrize("form", ["text", "json", "github", "gitlab", "sarif"])
def test_no_format_passes_on_control_characters(tree, form):
    tree.operator("::error::a\x1b[2J\n\x9b\udc9b/abs", add("\x07\x7f\u202e"))
    done = tree.run("check", "--format", form)
    assert "unknown-soc" in done.stdout
    assert (done.stdout + done.stderr).replace("\n", "").isprintable()
    assert not done.stdout.startswith("::error::")


def test_a_file_may_be_named_like_an_option(faulty):
    for name in ("-x", "--strict"):
        faulty.write(name)
    assert operators(faulty, "-x", "math/abs") == ["math/abs"]
    faulty.output("check", "nn", "--strict", status=1)
    assert "No such option" in faulty.error("check", "-y")


def test_a_tree_without_any_definition_is_not_passed_as_clean(tree):
    tree.write("math/abs/op_api/abs.cpp")
    assert "definition" in tree.error("check")
    assert tree.output("check", "math/abs") == ""


def test_a_sparse_checkout_is_not_passed_as_clean(tree):
    tree.operator("math/abs", add("ascend950"), cmake="add_modules_sources(DEPENDENCIES relu)")
    tree.operator("nn/relu", add("ascend95"))
    tree.commit()
    tree.git("sparse-checkout", "set", "math")
    assert "sparse" in tree.error("check", status=3)
    assert tree.output("check", "math") == ""


def test_the_docs_hold_the_text_of_opscan_rules(tree):
    names = [line.split("\t")[0] for line in tree.lines("rules")]
    page = (PROJECT / "docs" / "reference" / "rules.md").read_text(encoding="utf-8")
    assert page[page.index("## ") :] == tree.output("rules", *names)
    assert "Did you mean unknown-soc" in tree.error("rules", "unknown_soc")


def test_a_definition_of_a_flat_project_is_checked_without_its_neighbours(tree):
    tree.write("op_host/good.cpp", definition(add("ascend950"), type="Good"))
    tree.write("op_host/bad.cpp", definition(add("ascend95"), type="Bad"))
    tree.write("op_host/shared.cpp")
    assert "no findings in 1 operator" in tree.error("check", "op_host/good.cpp", status=0)
    for paths in (["op_host/bad.cpp"], ["op_host/good.cpp", "op_host/shared.cpp"], ["op_host/good.cpp", "."]):
        assert "op_host/bad.cpp:5: error" in tree.output("check", *paths, status=1)
    tree.output("check", "--write-baseline", "accepted.json")
    tree.output("check", "--write-baseline", "accepted.json", "op_host/good.cpp")
    assert tree.output("check", "--baseline", "accepted.json", "op_host/good.cpp") == ""
    assert tree.output("check", "--baseline", "accepted.json") == ""
