"""What git knows about a change. A question that fails is an error, never an empty answer."""

from opscan.errors import OpscanError
from opscan.tree.git import Git

# A setting such as `submodule.<name>.ignore` must not hide that a submodule has moved.
_DIFF_OPTIONS = ("--name-only", "--relative", "--no-ext-diff", "--ignore-submodules=none")


class WorkTree:
    """Paths are from the root, which may lie below the top of the work tree."""

    def __init__(self, root: str) -> None:
        self.git = Git(root, "tell what changed", "Give a list with -f.")
        is_ignored = self.git.run("check-ignore", "--quiet", ".").returncode == 0
        if is_ignored and not self.git.paths("ls-files"):
            raise OpscanError(
                f"git ignores {root}, so it cannot tell what changed there. Give a list with -f."
            )

    def merge_base(self, given: str | None, configured: str) -> str:
        return self.git.merge_base(given, configured, "give a list with -f")

    def changed(self, *revisions: str, both_ends_of_renames: bool = True) -> list[str]:
        """The files that `git diff` finds with these arguments."""
        renames = "--no-renames" if both_ends_of_renames else "--find-renames"
        return self.git.paths("diff", *_DIFF_OPTIONS, renames, *revisions, "--")

    def untracked(self) -> list[str]:
        return self.git.paths("ls-files", "--others", "--exclude-standard")

    def content(self, commit: str, path: str) -> bytes | None:
        asked = self.git.run("cat-file", "blob", f"{commit}:./{path}")
        if asked.returncode:
            return None
        return asked.stdout


def was_ever_tracked(root: str, path: str) -> bool:
    """Whether the history of HEAD has the path. False also where git cannot tell."""
    try:
        git = WorkTree(root).git
    except OpscanError:
        return False
    return bool(
        git.run("--literal-pathspecs", "rev-list", "--max-count=1", "HEAD", "--", path).stdout
    )
