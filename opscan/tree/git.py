"""Runs git, and finds the commits that people name.

A question that fails is an error that says what to do.
"""

import os
import re
import shlex
import subprocess
from collections.abc import Sequence

from opscan.errors import OpscanError
from opscan.tree.local import work_tree_top

_DEFAULT_BASES = ("master", "main")
_GIT = ("git", "--no-optional-locks")
_OLDEST_VERSION = (2, 25)
_FIRST_WITH_REFETCH = (2, 36)
_USAGE_ERROR = 129
_FULL_ID_LENGTH = 40


class Git:
    """The repository around a root, which may lie below git's top."""

    def __init__(self, root: str, purpose: str, remedy: str) -> None:
        """The purpose and the remedy complete the error for a directory that git does not know."""
        self.root = directory = root
        while not os.path.isdir(directory):  # The root may exist only in another commit.
            directory = os.path.dirname(directory)
        self.directory = directory  # where git runs
        # opscan writes nothing, so a partial clone must not fetch objects behind the user's back.
        # An old git lacks the first switch, so the second leaves it no protocol to fetch by.
        self._environment = os.environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
        if work_tree_top(directory):
            # A hook gets GIT_DIR, which makes git take the directory that it runs in for the top.
            self._environment.pop("GIT_DIR", None)
            self._environment.pop("GIT_WORK_TREE", None)
        try:
            asked = self.run("rev-parse", "--is-shallow-repository", "--show-cdup")
        except FileNotFoundError:
            raise OpscanError(
                f"git is not installed, so opscan cannot {purpose}. Install it. {remedy}"
            ) from None
        if asked.returncode:
            raise OpscanError(f"git cannot {purpose} in {directory}: {_complaint(asked)}. {remedy}")
        is_shallow, _, way_up = os.fsdecode(asked.stdout).partition("\n")
        self.is_shallow = is_shallow == "true"
        self.top = os.path.normpath(os.path.join(directory, way_up.strip()))

    def run(self, *arguments: str) -> "subprocess.CompletedProcess[bytes]":
        return subprocess.run(
            [*_GIT, *arguments], cwd=self.directory, env=self._environment, capture_output=True
        )

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        """A running git, with pipes to and from it."""
        return subprocess.Popen(
            [*_GIT, *arguments],
            cwd=self.directory,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def paths(self, command: str, *arguments: str) -> list[str]:
        """The paths that a command lists."""
        asked = self.run(command, "-z", *arguments)
        if asked.returncode:
            raise OpscanError(f"git {command} failed: {_complaint(asked)}")
        return [os.fsdecode(path).rstrip("/") for path in asked.stdout.split(b"\0") if path]

    def content(self, commit: str, path: str) -> bytes | None:
        """None if the commit has no such file."""
        asked = self.run("cat-file", "blob", f"{commit}:./{path}")
        return None if asked.returncode else asked.stdout

    def commit(self, revision: str) -> str | None:
        """The id of the commit that a revision names, if this clone has it."""
        if revision.startswith("-"):  # rev-parse has --end-of-options only since git 2.30
            return None
        asked = self.run("rev-parse", "--verify", "--quiet", revision + "^{commit}")
        if asked.returncode or asked.stdout.startswith(b"^"):
            return None
        return asked.stdout.decode().strip()

    def require_commit(self, revision: str) -> str:
        """Like `commit`, but raises an error that gives the command to fetch it."""
        if not revision:
            raise OpscanError("the revision is empty; name a branch, a tag or a commit")
        if commit := self.commit(revision):
            return commit
        if revision.startswith(("-", "^")) or ".." in revision:
            raise OpscanError(f"there is no {revision}; name one branch, tag or commit")
        if os.path.lexists(revision):
            raise OpscanError(
                f"{revision} is a path, and no revision; name a branch, a tag or a commit"
            )
        if revision == "HEAD":
            raise OpscanError("this branch has no commit yet; make one")
        if tracking := self._tracking_ref(revision):
            raise OpscanError(f"there is no ref {revision}; use {tracking}")
        if self.commit(_ref_in(revision)) and not self.is_shallow:
            raise OpscanError(
                f"there is no {revision}; the history of {_ref_in(revision)} has no such commit"
            )
        raise OpscanError(
            f"this {self._clone} has no {revision}; check the name, or run: {self._fetch(revision)}"
        )

    def merge_base(
        self, given: str | None, configured: str, alternative: str, head: str = "HEAD"
    ) -> str:
        """The commit where the head left the base, which by default is master or main.

        The alternative is what the user can do without a base.
        """
        # CI did not set a variable. On master, the default would say that nothing changed.
        if given == "":
            raise OpscanError("--base is empty; name a branch or commit, or leave the option out")
        if not self.commit(head):
            raise OpscanError(f"this branch has no commit yet; make one, or {alternative}")
        base = given or configured
        if base.startswith("-") or ".." in base:
            raise OpscanError(
                f"there is no {base}; --base takes one branch or commit, "
                "and finds the merge base itself"
            )
        name, tips = self._tips(given, (base,) if base else _DEFAULT_BASES)
        if not tips:
            raise OpscanError(self._missing_base(base, alternative))
        # With several tips, git finds the newest commit that the head shares with any of them.
        if found := self.run("merge-base", head, *tips).stdout.decode().strip():
            return found
        if self.is_shallow:
            raise OpscanError(
                f"this shallow clone lacks the commit where {head} left {name}; "
                "run: git fetch --unshallow"
            )
        raise OpscanError(
            f"{head} and {name} have no commit in common; name another base with --base"
        )

    def _tips(self, given: str | None, names: Sequence[str]) -> tuple[str, list[str]]:
        """The first of the names that this clone knows, and the commits that it stands for.

        A local branch often lags behind its remote, so a default also stands for its copies there.
        """
        local = next(((name, tip) for name in names if (tip := self.commit(name))), None)
        if given:
            return given, [local[1]] if local else []
        for name in [local[0]] if local else names:
            tips = [local[1]] if local else []
            if name != "HEAD" and _ref_in(name) == name:
                remotes = (self.default_remote(), "upstream")
                copies = [f"{name}@{{upstream}}", *(f"refs/remotes/{at}/{name}" for at in remotes)]
                tips += filter(None, map(self.commit, copies))
            if tips:
                return name, tips
        return names[0], []

    def fetch_of_files(self, commit: str) -> str:
        """The command that brings the files of a commit into a partial clone."""
        version = re.findall(r"\d+", self.run("version").stdout.decode())
        if tuple(map(int, version[:2])) >= _FIRST_WITH_REFETCH:
            return f"git fetch --refetch --no-filter {self.default_remote()}"
        # A diff fetches all that it needs in one go.
        nothing = self.run("hash-object", "-t", "tree", os.devnull).stdout.decode().strip()
        return f"git diff --shortstat {nothing} {commit}"

    def default_remote(self) -> str:
        remotes = self._remotes()
        if "origin" in remotes or not remotes:
            return "origin"
        return remotes[0]

    @property
    def _clone(self) -> str:
        return "shallow clone" if self.is_shallow else "clone"

    def _remotes(self) -> list[str]:
        return os.fsdecode(self.run("remote").stdout).split()

    def _tracking_ref(self, revision: str) -> str | None:
        """A clone often has `origin/main` and no `main`."""
        branch = revision.removeprefix("refs/heads/")
        for remote in self._remotes():
            if self.commit(f"{remote}/{branch}"):
                return f"{remote}/{branch}"
        return None

    def _missing_base(self, base: str, alternative: str) -> str:
        if base and (tracking := self._tracking_ref(base)):
            return f"there is no ref {base}; use --base {tracking}"
        return (
            f"this {self._clone} has no {base or 'master or main'} to compare with; "
            f"name another base with --base, {alternative}, or run: {self._fetch(base or 'master')}"
        )

    def _fetch(self, revision: str) -> str:
        """The command after which the revision has a meaning."""
        depth = ["--unshallow"] if self.is_shallow else []
        return shlex.join(["git", "fetch", *depth, *self._remote_and_refspec(_ref_in(revision))])

    def _remote_and_refspec(self, name: str) -> list[str]:
        if self.commit(name):
            return []
        origin = self.default_remote()
        if re.fullmatch(r"[0-9a-f]{7,}", name):
            if len(name) >= _FULL_ID_LENGTH:
                return [origin, name]
            # A server gives no commit by a shortened id.
            return [origin, f"refs/heads/*:refs/remotes/{origin}/*"]
        remote, _, branch = name.removeprefix("refs/remotes/").partition("/")
        if branch and remote in (origin, *self._remotes()):
            return [remote, f"{branch}:refs/remotes/{remote}/{branch}"]
        if re.fullmatch(r"v[\d.]+(-.*)?", name):
            return [origin, "tag", name]
        return [origin, f"{name}:{name}"]


def was_ever_tracked(root: str, path: str) -> bool:
    """Whether the history of HEAD has the path. False also where git cannot tell."""
    try:
        git = Git(root, "read the history", "")
    except OpscanError:
        return False
    asked = git.run("--literal-pathspecs", "rev-list", "--max-count=1", "HEAD", "--", path)
    return bool(asked.stdout)


def _ref_in(revision: str) -> str:
    """The name without a way to its ancestors, such as `~2`."""
    return re.split(r"[~^]", revision)[0]


def _complaint(asked: "subprocess.CompletedProcess[bytes]") -> str:
    if asked.returncode == _USAGE_ERROR:
        return "it lacks an option; opscan needs git {}.{} or newer".format(*_OLDEST_VERSION)
    return " ".join(os.fsdecode(asked.stderr).split()).removeprefix("fatal: ").rstrip(".")
