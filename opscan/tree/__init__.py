"""All access to files: the disk, a git commit, and edited texts laid over either."""

from opscan.tree.base import Kind, Listing, Tree, Unreadable, source_text

__all__ = ["Kind", "Listing", "Tree", "Unreadable", "source_text"]
