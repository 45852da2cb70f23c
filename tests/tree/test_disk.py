"""A tree on disk remembers its listings, and still agrees with the system."""

import os
from itertools import product

import pytest

from opscan.tree.disk import DiskTree


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_path_resolves_as_the_system_resolves_it(tree, is_listed):
    tree.write("a/b/file")
    (tree.root / "link").symlink_to("a/b")
    (tree.root / "a/link").symlink_to("..")
    disk = DiskTree(tree.root)
    for directory in (".", "a", "a/b") if is_listed else ():
        disk.entries(directory)
    for names in product(("a", "b", "link", "..", ".", "missing"), repeat=4):
        path = "/".join(names)
        assert disk.resolve(path) == os.path.relpath(os.path.realpath(tree.root / path), disk.root), path
