"""What a sparse checkout leaves off the disk."""

import os

from opscan.tree.local import work_tree_top


def left_out(root: str) -> list[str]:
    """The files below the root that git tracks and does not check out."""
    top = work_tree_top(root)
    if top is None:
        return []
    if not os.path.exists(os.path.join(_git_directory(top), "info", "sparse-checkout")):
        return []
    from opscan.tree.git import Git  # starting git would slow down every question

    git = Git(
        root,
        "tell what this sparse checkout leaves out",
        "Check out all files: git sparse-checkout disable",
    )
    skipped = (
        line.removeprefix("S ") for line in git.paths("ls-files", "-t") if line.startswith("S ")
    )
    return [path for path in skipped if not os.path.lexists(os.path.join(root, path))]


def _git_directory(top: str) -> str:
    """In a linked work tree or a submodule, .git is a file that names the real directory."""
    path = os.path.join(top, ".git")
    if not os.path.isfile(path):
        return path
    with open(path, "rb") as stream:
        return os.path.join(top, os.fsdecode(stream.readline()).removeprefix("gitdir:").strip())
