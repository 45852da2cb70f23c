from tests.support.tree import Tree

OUTER, LERP = "math/outer/op_host/outer_def.cpp", "math/lerp/op_kernel/lerp.cpp"
OTHER_LERP, ACOS = "experimental/math/lerp/op_kernel/lerp.cpp", "experimental/math/acos/op_kernel/acos.cpp"


def stage(tree, name, *arguments):
    return tree.output("local-check", "--stage", name, *arguments).strip()


def touch(tree, path):
    tree.write(path, tree.read(path) + "\n")


def test_stages(demo):
    listed = demo.changed(ACOS, OUTER, LERP, OTHER_LERP)
    assert stage(demo, "st", *listed) == "lerp,outer,acos"
    assert stage(demo, "a900-upper", *listed) == stage(demo, "ut-standard", "--soc", "950", *listed) == "lerp"
    assert stage(demo, "a900-upper", "--soc", "Ascend950PR_9599", *listed) == "lerp,outer"
    assert stage(demo, "a900-upper", "--files", *listed) == LERP
    for name in ("compile-experimental", "a900-lower"):
        assert (stage(demo, name, *listed), stage(demo, name, "--soc", "950", *listed)) == ("acos", "")
    assert stage(demo, "ut-experimental", "--soc", "950", *listed) == "acos"
    assert stage(demo, "cannsim", *listed) == ""
    assert stage(demo, "cannsim", "--soc", "950", *listed) == "lerp,outer"


def test_a_name_counts_in_both_trees_unless_precise(demo):
    assert stage(demo, "ut-standard", *demo.changed(OTHER_LERP)) == "lerp"
    assert stage(demo, "ut-standard", "--precise", *demo.changed(OTHER_LERP)) == ""


def test_overview_tells_the_two_kinds_of_empty_apart(demo):
    assert demo.output("local-check", *demo.changed()).count("runs on everything") == 3
    overview = demo.output("local-check", "--soc", "950", *demo.changed("math/cumsum/CMakeLists.txt"))
    assert "runs on everything" not in overview
    assert "none qualifies" in overview
    assert 'AddConfig("ascend950") or AddConfigByArch(DAV_3510)' in overview


def test_precise_follows_includes_and_gives_socs(demo):
    listed = demo.changed("conversion/concat/op_kernel/arch35/copy_rows.h")
    stages = {stage["name"]: stage for stage in demo.json("local-check", "--precise", *listed)["stages"]}
    assert stages["ut-standard"]["operators"][-1] == {"name": "stack", "socs": ["ascend950"]}
    files = stage(demo, "a900-upper", "--files", "--precise", "--soc", "950", *listed)
    assert "conversion/stack/op_kernel/stack.cpp" in files.split()


def test_changes_from_git(demo):
    demo.commit("main")
    assert stage(demo, "st") == ""
    demo.git("checkout", "-qb", "work")
    touch(demo, OUTER)
    demo.commit()
    demo.commit()
    touch(demo, LERP)
    demo.git("add", "-A")
    touch(demo, ACOS)
    assert stage(demo, "st") == "lerp,outer,acos"
    demo.commit()
    assert stage(demo, "st", "--base", "HEAD") == "lerp,acos"  # the last commit always counts


def test_what_git_cannot_tell_is_an_error(demo, tmp_path):
    assert "Give a list with -f" in demo.error("local-check")
    demo.commit("trunk")
    demo.commit()
    assert "no master or main to compare with" in demo.error("local-check")
    demo.git("clone", "-q", "--depth=1", demo.root.as_uri(), str(tmp_path / "shallow"))
    assert "git fetch --deepen=1" in Tree(tmp_path / "shallow").error("local-check", "--base", "trunk")
