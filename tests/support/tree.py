"""Scratch repositories, and opscan run on them as a user runs it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.in_process import run_in_process

PROJECT = Path(__file__).parents[2]
DEMO = PROJECT / "fixtures" / "ops-demo"
FLAT = PROJECT / "fixtures" / "flat-project"
BIN = Path(sys.executable).parent
# Without bytecode, each opscan that a test starts would compile itself first.
_NOT_INHERITED = ("GIT_", "GITHUB_", "OPSCAN_ALLOW", "PYTHONDONTWRITEBYTECODE")
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)},
    "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{role}_NAME": "tests" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "tests@example.invalid" for role in ("AUTHOR", "COMMITTER")},
}


def needs_git(*version):
    """For a test that itself needs a newer git than opscan does."""
    installed = tuple(map(int, re.findall(rb"\d+", subprocess.check_output(["git", "version"]))))
    return pytest.mark.skipif(installed < version, reason="git is too old for this test")


def add(*socs, config=""):
    return "".join(f'this->AICore().AddConfig("{soc}"{config and ", " + config});\n' for soc in socs)


def by_arch(arch, config=""):
    return f"opbase::ArchConfigHelper::AddConfigByArch(this->AICore(), Ops::Base::{arch}{config and ', ' + config});\n"


def definition(body, type="Op", before="", members="", after=""):
    """A definition whose body starts on line 5, if there is nothing before it."""
    return (
        f'#include "register/op_def_registry.h"\n{before}namespace ops {{\nclass {type} : public OpDef {{ public:\n'
        f"explicit {type}(const char* name) : OpDef(name) {{\n{body}\n}}\n{members}\n}};\nOP_ADD({type});\n{after}}}\n"
    )


def camel(name):
    return "".join(part.title() for part in name.split("_"))


def _without_crash(done):
    assert "Traceback" not in done.stderr, done.stderr
    assert "internal error" not in done.stderr + done.stdout, done.stderr + done.stdout
    return done


class Tree:
    def __init__(self, root):
        self.root = root

    def write(self, path, content=""):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def operator(self, path, body="", cmake=None, **parts):
        name = path.rpartition("/")[2]
        if cmake is not None:
            self.write(f"{path}/CMakeLists.txt", cmake)
        parts.setdefault("type", camel(name))
        return self.write(f"{path}/op_host/{name}_def.cpp", definition(body, **parts))

    def call(self, *command, cwd=".", env=None, **options):
        options = {"encoding": "utf-8", "errors": "surrogateescape", "timeout": 300} | options
        environment = ENVIRONMENT | (env or {})
        return subprocess.run(command, cwd=self.root / cwd, env=environment, capture_output=True, **options)

    def run(self, *arguments, cwd=".", env=None, input=""):
        return _without_crash(run_in_process(arguments, self.root / cwd, ENVIRONMENT | (env or {}), input))

    def spawn(self, *arguments, **options):
        """Like `run`, but in a process of its own, for tests of limits, locales, imports and forks."""
        return _without_crash(self.call(sys.executable, "-m", "opscan", *arguments, **options))

    def output(self, *arguments, status=0, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == status, done.stderr + done.stdout
        return done.stdout

    def lines(self, *arguments, **options):
        return self.output(*arguments, **options).splitlines()

    def json(self, *arguments, **options):
        return json.loads(self.output(*arguments, "--format", "json", **options))

    def error(self, *arguments, status=2, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == status, done.stderr + done.stdout
        return done.stderr

    def git(self, *arguments, **options):
        done = self.call("git", *arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self, branch="master"):
        if not (self.root / ".git").exists():
            self.git("init", "-q")
            self.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")  # git 2.25 has no `init -b`
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "change")

    def changed(self, *files):
        """The arguments that name a list of these changed files."""
        listed = self.root.parent / "changes.txt"
        listed.write_text("".join(f"{file}\n" for file in files))
        return "-f", str(listed)
