"""The few questions that opscan asks of git. A question that fails is an error, never an empty answer."""

import os
import shlex
import subprocess

from opscan.errors import OpscanError

_DEFAULT_BASES = ("master", "main", "origin/master", "origin/main")


class Git:
    """Paths are from the root, which may lie below the top of the work tree."""

    def __init__(self, root: str) -> None:
        self._root = root
        asked = self._run("rev-parse", "--is-shallow-repository")
        if asked.returncode:
            raise OpscanError(f"git cannot tell what changed in {root}: {_complaint(asked)}. Give a list with -f.")
        self.is_shallow = asked.stdout.strip() == b"true"

    def _run(self, *arguments: str) -> "subprocess.CompletedProcess[bytes]":
        try:
            return subprocess.run(["git", "--no-optional-locks", *arguments], cwd=self._root, capture_output=True)
        except FileNotFoundError:
            raise OpscanError("git is not installed; install it, or give a list of changed files with -f") from None

    def _paths(self, command: str, *arguments: str) -> list[str]:
        asked = self._run(command, "-z", *arguments)
        if asked.returncode:
            raise OpscanError(f"git {command} failed: {_complaint(asked)}")
        return [os.fsdecode(each).rstrip("/") for each in asked.stdout.split(b"\0") if each]

    def commit(self, revision: str) -> str | None:
        if revision.startswith("-"):
            return None
        return self._run("rev-parse", "--verify", "--quiet", revision + "^{commit}").stdout.decode().strip() or None

    def merge_base(self, base: str | None) -> str:
        """Where HEAD left the base, which by default is master or main."""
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

    def _missing(self, base: str | None) -> str:
        if base and self.commit(f"origin/{base}"):
            return f"there is no ref {base}; use --base origin/{base}"
        start, is_relative = (base or "master").removeprefix("origin/"), any(mark in (base or "") for mark in "~^")
        is_commit = len(start) >= 7 and all(digit in "0123456789abcdef" for digit in start)
        target = f"refs/remotes/origin/{start}" if (base or "").startswith("origin/") else start
        wanted = [] if is_relative else ["origin", start if is_commit else f"{start}:{target}"]
        fetch = shlex.join(["git", "fetch", *(["--unshallow"] if self.is_shallow else []), *wanted])
        lacking = f"this {'shallow ' if self.is_shallow else ''}clone has no {base or 'master or main'} to compare with"
        return f"{lacking}; name another base with --base, give a list with -f, or run: {fetch}"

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
