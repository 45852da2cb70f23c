"""What git knows about a change. A question that fails is an error, never an empty answer."""

from opscan.errors import OpscanError
from opscan.tree.git import Git


class WorkTree:
    """Paths are from the root, which may lie below the top of the work tree."""

    def __init__(self, root: str) -> None:
        self.git = Git(root, "tell what changed", "Give a list with -f.")
        if self.git.run("check-ignore", "--quiet", ".").returncode == 0 and not self.git.paths("ls-files"):
            raise OpscanError(f"git ignores {root}, so it cannot tell what changed there. Give a list with -f.")

    def merge_base(self, given: str | None, configured: str) -> str:
        return self.git.merge_base(given, configured, "give a list with -f")

    def changed(self, *revisions: str, both_ends_of_renames: bool = True) -> list[str]:
        """The files that `git diff` finds with these arguments."""
        renames = "--no-renames" if both_ends_of_renames else "--find-renames"
        return self.git.paths("diff", "--name-only", "--relative", "--no-ext-diff", renames, *revisions, "--")

    def untracked(self) -> list[str]:
        return self.git.paths("ls-files", "--others", "--exclude-standard")

    def content(self, commit: str, path: str) -> bytes | None:
        asked = self.git.run("cat-file", "blob", f"{commit}:./{path}")
        return None if asked.returncode else asked.stdout
