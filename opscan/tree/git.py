"""The few questions that opscan asks of git. A question that fails is an error, never an empty answer."""

import os
import re
import shlex
import subprocess

from opscan.errors import OpscanError

_DEFAULT_BASES = ("master", "main", "origin/master", "origin/main")


def work_tree_top(root: str) -> str | None:
    while not os.path.lexists(f"{root}/.git"):
        if root == os.path.dirname(root):
            return None
        root = os.path.dirname(root)
    return root


class Git:
    """Paths are from the root, which may lie below the top of the work tree."""

    def __init__(self, root: str) -> None:
        self._root = root
        # A hook gets GIT_DIR, which makes git take the directory that it runs in for the top.
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if name not in ("GIT_DIR", "GIT_WORK_TREE") or not work_tree_top(root)
        }
        asked = self._run("rev-parse", "--is-shallow-repository")
        if asked.returncode:
            raise OpscanError(f"git cannot tell what changed in {root}: {_complaint(asked)}. Give a list with -f.")
        self.is_shallow = asked.stdout.strip() == b"true"
        if self._run("check-ignore", "--quiet", ".").returncode == 0 and not self._paths("ls-files"):
            raise OpscanError(f"git ignores {root}, so it cannot tell what changed there. Give a list with -f.")

    def _run(self, *arguments: str) -> "subprocess.CompletedProcess[bytes]":
        try:
            command = ["git", "--no-optional-locks", *arguments]
            return subprocess.run(command, cwd=self._root, env=self._environment, capture_output=True)
        except FileNotFoundError:
            raise OpscanError("git is not installed; install it, or give a list of changed files with -f") from None

    def _paths(self, command: str, *arguments: str) -> list[str]:
        asked = self._run(command, "-z", *arguments)
        if asked.returncode:
            raise OpscanError(f"git {command} failed: {_complaint(asked)}")
        return [os.fsdecode(each).rstrip("/") for each in asked.stdout.split(b"\0") if each]

    def commit(self, revision: str) -> str | None:
        return self._run("rev-parse", "--verify", "--quiet", revision + "^{commit}").stdout.decode().strip() or None

    def merge_base(self, given: str | None, configured: str) -> str:
        """Where HEAD left the base, which by default is master or main."""
        if given == "":  # a variable that CI did not set; on master, the default would say that nothing changed
            raise OpscanError("--base is empty; name a branch or commit, or leave the option out")
        if not self.commit("HEAD"):
            raise OpscanError("this branch has no commit yet; make one, or give a list with -f")
        base = given or configured
        if base.startswith("-") or ".." in base:
            raise OpscanError(f"there is no {base}; --base takes one branch or commit, and finds the merge base itself")
        for name in (base,) if base else _DEFAULT_BASES:
            if commit := self.commit(name):
                break
        else:
            raise OpscanError(self._missing(base))
        if found := self._run("merge-base", commit, "HEAD").stdout.decode().strip():
            return found
        if self.is_shallow:
            raise OpscanError(f"this shallow clone lacks the commit where HEAD left {name}; run: git fetch --unshallow")
        raise OpscanError(f"HEAD and {name} have no commit in common; name another base with --base")

    def _missing(self, base: str) -> str:
        remotes = os.fsdecode(self._run("remote").stdout).split()
        branch = base.removeprefix("refs/heads/")
        if tracking := next((each for each in remotes if base and self.commit(f"{each}/{branch}")), None):
            return f"there is no ref {base}; use --base {tracking}/{branch}"
        lacking = f"this {'shallow ' if self.is_shallow else ''}clone has no {base or 'master or main'} to compare with"
        advice = f"{lacking}; name another base with --base, give a list with -f, or run: "
        fetch = ["git", "fetch", *(["--unshallow"] if self.is_shallow else [])]
        return advice + shlex.join([*fetch, *self._refspec(base or "master", remotes)])

    def _refspec(self, base: str, remotes: list[str]) -> list[str]:
        """The remote and what to fetch from it, so that the base has a meaning afterwards."""
        name = re.split(r"[~^]", base)[0]
        origin = "origin" if "origin" in remotes or not remotes else remotes[0]
        if self.commit(name):
            return []
        if re.fullmatch(r"[0-9a-f]{7,}", name):  # a server gives no commit by a shortened name
            return [origin, name if len(name) >= 40 else f"refs/heads/*:refs/remotes/{origin}/*"]
        remote, _, branch = name.removeprefix("refs/remotes/").partition("/")
        if branch and remote in (origin, *remotes):
            return [remote, f"{branch}:refs/remotes/{remote}/{branch}"]
        return [origin, "tag", name] if re.fullmatch(r"v[\d.]+(-.*)?", name) else [origin, f"{name}:{name}"]

    def changed(self, *revisions: str, both_ends_of_renames: bool = True) -> list[str]:
        """The files that `git diff` finds with these arguments."""
        renames = "--no-renames" if both_ends_of_renames else "--find-renames"
        return self._paths("diff", "--name-only", "--relative", "--no-ext-diff", renames, *revisions, "--")

    def untracked(self) -> list[str]:
        return self._paths("ls-files", "--others", "--exclude-standard")

    def content(self, commit: str, path: str) -> bytes | None:
        asked = self._run("cat-file", "blob", f"{commit}:./{path}")
        return None if asked.returncode else asked.stdout


def _complaint(asked: "subprocess.CompletedProcess[bytes]") -> str:
    return " ".join(os.fsdecode(asked.stderr).split()).removeprefix("fatal: ").rstrip(".")
