"""The calls that are answered without click give what click would give."""

import pytest

from tests.support.tree import add

SHAPES = [
    lambda soc: ["--soc", soc],
    lambda soc: ["--soc", soc, "--root", "."],
    lambda soc: ["--root", "no such directory", "--soc", soc],
    lambda soc: ["--root", "", "--soc", soc],
]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("soc", ["ascend950", "910B", "310p", "ascend95", "", "--help"])
def test_supports_gives_the_same_with_click(tree, shape, soc):
    tree.operator("math/abs", add("ascend950", "ascend910b"))
    tree.operator("math/unknown", 'AICore().AddConfig(getenv("SOC"));')
    quick, with_click = (tree.run("supports", *shape(soc), *more) for more in ([], ["--format", "text"]))
    assert (quick.returncode, quick.stdout, quick.stderr) == (
        with_click.returncode,
        with_click.stdout,
        with_click.stderr,
    )


@pytest.mark.parametrize(("more", "loads_click"), [([], False), (["--root", "."], False), (["--lenient"], True)])
def test_a_bare_supports_does_not_wait_for_click(tree, more, loads_click):
    tree.operator("math/abs", add("ascend950"))
    done = tree.spawn("supports", "--soc", "950", *more, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.stdout == "abs\n"
    assert ("click.core" in done.stderr) == loads_click
