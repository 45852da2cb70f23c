"""What the names of the directories on a path tell about a file."""

SHARED_DIR = "common"  # holds code for the operators beside and below it
TESTS_AND_EXAMPLES = frozenset({"tests", "examples"})


def is_test_or_example(path: str) -> bool:
    return not TESTS_AND_EXAMPLES.isdisjoint(path.split("/"))
