import sys

import pytest


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("skip_dirs = []", "unknown key skip_dirs. Did you mean skip-dirs?"),
        ("[ci]\nsoc = []", "unknown key ci.soc"),
        ('skip-dirs = "x"', "skip-dirs must be a list"),
        ("defines = [1]", "list of strings"),
        ("later-key = 1\nversion = 2", "upgrade opscan"),
        ("version = true", "opscan.toml: version must be a whole number"),
        ('defines = [""]', "none of them empty"),
        ("ci = 1", "ci must be a table"),
        ('[check]\nstrict = "yes"', "check.strict must be true or false"),
        ('[ci.pinned-groups]\ndefault = ["sort"]', "ci.pinned-groups.default must be a list of lists"),
        ("[build]", "build must be a list of tables, each begun with [[build]]"),
        ("[[build]]\n[[build]]\ndirectory = 1", "build[2].directory must be a string"),
        ('[archs]\nascend950 = ["x"]', "not the name of an arch"),
        ('[archs]\ndav_1 = ["x"]\ndav_2 = ["x"]', "a SoC has one arch"),
        ("skip-dirs = [", "not valid TOML"),
        ("# 注释\n".encode("gbk"), "not UTF-8"),
        ("version = 1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_config_is_a_clear_error(demo, content, message):
    demo.write("opscan.toml", content)
    assert message in demo.error("list")


def test_msgspec_is_loaded_only_for_a_config(demo):
    command = (sys.executable, "-X", "importtime", "-m", "opscan", "supports", "--soc", "950")
    (demo.root / "opscan.toml").unlink(missing_ok=True)
    assert "msgspec" not in demo.call(*command, "--root", ".").stderr
    demo.write("opscan.toml", "version = 1")
    assert "msgspec" in demo.call(*command).stderr


def test_config_as_windows_saves_it(demo):
    demo.write("opscan.toml", "# 注释\r\n\r\nskip-dirs = ['.\\math\\lerp\\']\r\n".encode("utf-8-sig"))
    assert demo.lines("supports", "--soc", "ascend350") == ["concat"]


@pytest.mark.parametrize(
    "written",
    ['"950", "350"', '"ascend950,ascend350"', '" Ascend950PR_9599 ", "ASCEND350"', '"A5; 350"', '"950 350"'],
)
def test_socs_are_understood_as_on_the_command_line(demo, written):
    demo.write("opscan.toml", f"[archs]\ndav_3510 = [{written}]")
    assert demo.lines("supports", "--soc", "ascend350") == ["concat", "lerp"]
    assert "lerp\tmath/lerp\tascend350,ascend910_93,ascend910b,ascend950" in demo.lines("list")


@pytest.mark.parametrize("written", ["ascend950*", "dav_3510", "昇腾950", "ascend950/ascend350"])
def test_what_is_no_soc_is_refused(demo, written):
    demo.write("opscan.toml", f'extra-socs = ["{written}"]')
    assert f"extra-socs has '{written}', which is not the name of a SoC" in demo.error("list")


@pytest.mark.parametrize(
    "written",
    ["/math/lerp", "math//lerp/", "math/./lerp", " math/lerp ", "math/**/lerp", "math/{x,lerp}", "x, math/lerp"],
)
def test_a_pattern_that_could_match_nothing_is_fixed(demo, written):
    demo.write("opscan.toml", f'skip-dirs = ["{written}"]')
    assert demo.lines("supports", "--soc", "ascend350") == ["concat"]


@pytest.mark.parametrize("written", ["../math", "!math", "C:/work/math", "~/math", " "])
def test_a_pattern_that_cannot_be_fixed_is_refused(demo, written):
    demo.write("opscan.toml", f'[ci]\nbuild-files = ["{written}"]')
    assert f"ci.build-files has the pattern '{written}'" in demo.error("list")


def test_a_name_written_from_the_root_skips_nothing_below(demo):
    demo.write("opscan.toml", 'skip-dirs = ["./lerp"]')
    assert demo.lines("supports", "--soc", "ascend350") == ["concat", "lerp"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = " + "9" * 5000, "too many digits"),
        ("version = 0x" + "f" * 5000, "version has a number with too many digits"),
        (f'[ci]\nbase = "{"b" * 200_000}"', "ci.base has more than 20,000 characters"),
        (f"[declared-socs]\n{'b' * 200_000} = []", "declared-socs has more than 20,000 characters"),
        (f"skip-dirs = {['a'] * 10_001}", "skip-dirs has more than 10,000 items"),
        (f"skip-dirs = {['{a,b}' * 9] * 100}", "skip-dirs expands to more than 10,000 patterns"),
        ('include-dirs = ["a\\u0000b"]', "include-dirs has a NUL character"),
        (f"skip-dirs = {['[' * 9000]}", "has more than 1,000 characters"),
        ("#" * 3_000_000, "past the limit on file size"),
    ],
    ids=range(9),
)
def test_what_is_oversized_is_refused(demo, text, message):
    demo.write("opscan.toml", text)
    assert message in demo.error("check")
