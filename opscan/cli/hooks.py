"""Commands that pre-commit runs. It appends the names of files, and writes no `--` before them."""

import os

import click

from opscan.tree.disk import DiskTree


class HookCommand(click.Command):
    """Takes an argument such as `-x` for a file, if there is such a file."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        args = list(args)
        taken = set()
        # The files come last, and each of them once.
        for index in reversed(range(len(args))):
            argument = args[index]
            if argument not in taken and self._is_file(ctx, argument):
                taken.add(argument)
                args[index] = f"./{argument}"
        return super().parse_args(ctx, args)

    def _is_file(self, ctx: click.Context, argument: str) -> bool:
        if (
            not argument.startswith("-")
            or argument in ("-", "--")
            or not DiskTree(".").has_entry(argument)
        ):
            return False
        # Elsewhere an option stays one, so that no file in a repository can turn it off.
        return "PRE_COMMIT" in os.environ or not self._is_option(ctx, argument)

    def _is_option(self, ctx: click.Context, argument: str) -> bool:
        name = argument.partition("=")[0] if argument.startswith("--") else argument[:2]
        return any(name in parameter.opts for parameter in self.get_params(ctx))


def deleted_files(root: str) -> list[str]:
    """pre-commit passes no deleted files. These are the staged ones, or those that are pushed."""
    from opscan.tree.git import Git

    git = Git(root, "list the deleted files", "Leave out --deleted.")
    options = ("--name-only", "--relative", "--no-renames", "--diff-filter=D")
    old, new = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if old and new:
        start = git.merge_base(old, "", "leave out --deleted", new)
        return git.paths("diff-tree", "-r", *options, start, git.require_commit(new))
    # Unlike the plumbing, this also works before the first commit.
    return git.paths("diff", "--cached", *options)
