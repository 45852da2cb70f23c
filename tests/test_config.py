import pytest


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("skip_dirs = []", "unknown key skip_dirs. Did you mean skip-dirs?"),
        ("[ci]\nsoc = []", "unknown key ci.soc"),
        ('skip-dirs = "x"', "skip-dirs must be a list"),
        ("defines = [1]", "list of strings"),
        ("version = 2", "upgrade opscan"),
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


def test_config_as_windows_saves_it(demo):
    demo.write("opscan.toml", "# 注释\r\n\r\nskip-dirs = ['.\\math\\lerp\\']\r\n".encode("utf-8-sig"))
    assert demo.lines("supports", "--soc", "ascend350") == ["concat"]
