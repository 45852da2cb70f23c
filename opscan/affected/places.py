"""What the names of the directories on a path tell about a file."""

SHARED_DIR = "common"  # holds code for the operators beside and below it
_SHARED_DIRS = (SHARED_DIR, "utils")  # Some downstream projects use the second name.
TESTS_AND_EXAMPLES = frozenset({"tests", "examples"})


def is_test_or_example(path: str) -> bool:
    return not TESTS_AND_EXAMPLES.isdisjoint(path.split("/"))


def shared_directory(file: str) -> str | None:
    """The outermost directory of shared code that holds the file."""
    names = file.split("/")[:-1]
    for depth, name in enumerate(names, 1):
        if name in _SHARED_DIRS:
            return "/".join(names[:depth])
    return None
