"""The shipped hook under real pre-commit and git."""

import json

import yaml

from tests.support.tree import PROJECT, add

MANIFEST = PROJECT / ".pre-commit-hooks.yaml"


def test_manifest_is_valid(tree, tmp_path):
    done = tree.call("pre-commit", "validate-manifest", MANIFEST, env={"PRE_COMMIT_HOME": str(tmp_path / "cache")})
    assert done.returncode == 0, done.stdout


def test_a_bad_commit_is_stopped(demo, tmp_path):
    def commit():
        demo.git("add", "-A")
        return demo.call("git", "commit", "-m", "change", env=env)

    env = {"PRE_COMMIT_HOME": str(tmp_path / "cache")}
    [hook] = (each for each in yaml.safe_load(MANIFEST.read_text()) if each["id"] == "opscan-check")
    hook["language"] = "system"  # the opscan under test; installing another would need the network
    demo.write(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]}))
    demo.write("opscan.toml", '[check]\nexclude = ["experimental"]')
    demo.operator("math/untouched", add("ascend91"))
    demo.commit()
    assert demo.call("pre-commit", "install", env=env).returncode == 0

    demo.operator("math/abs", add("ascend95"))
    demo.operator("experimental/math/abs", add("ascend95"))
    demo.write("docs/guide.md")
    for number in range(20):
        demo.write(f"math/abs/op_kernel/part{number}.h")
    stopped = commit()
    assert stopped.returncode == 1
    assert stopped.stderr.count("[unknown-soc]") == 1
    assert "\nmath/abs/op_host/abs_def.cpp:5: error:" in stopped.stderr

    demo.operator("math/abs", add("ascend950"))
    assert commit().returncode == 0
