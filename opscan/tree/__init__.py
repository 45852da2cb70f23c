"""All access to files: the disk, a git commit, and edited texts laid over either.

`suffixes` and `roles` tell what a file is for, from its path alone.
"""

from opscan.tree.base import Kind, Listing, Tree, Unreadable, source_text

__all__ = ["Kind", "Listing", "Tree", "Unreadable", "source_text"]
