"""Another tree as it would be after some of its files were edited."""

from collections.abc import Mapping

from opscan import limits
from opscan.tree.base import Kind, Listing, Tree, check_size


class OverlayTree(Tree):
    """Only the content of existing files changes, so the listings are those of the tree below."""

    def __init__(self, below: Tree, contents: Mapping[str, bytes]) -> None:
        super().__init__(below.root)
        self._below = below
        self._contents = {below.resolve(path): content for path, content in contents.items()}

    def read(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        content = self._contents.get(self._below.resolve(path))
        if content is None:
            return self._below.read(path, limit)
        check_size(len(content), limit)
        return content

    def entries(self, directory: str) -> Listing:
        return self._below.entries(directory)

    def kind(self, path: str) -> Kind:
        return self._below.kind(path)

    def resolve(self, path: str) -> str:
        return self._below.resolve(path)

    def left_out(self) -> list[str]:
        return self._below.left_out()
