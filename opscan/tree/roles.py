"""What the names of the directories on a path tell about a file."""

from enum import Enum

SHARED_DIR = "common"  # holds code for the operators beside and below it
FETCHED_DIR = "third_party"  # The build fetches whole projects into it.
EXPERIMENTAL = "experimental"  # holds a second tree of operators


class Role(Enum):
    """What a directory is for. The value has the names that say so."""

    TEST = ("tests",)
    SAMPLE = ("examples",)
    DOCS = ("docs",)
    SCRIPTS = ("scripts",)
    CMAKE = ("cmake",)
    SHARED = (SHARED_DIR,)
    VENDORED = (FETCHED_DIR, "3rd", "3rd_party", "3rdparty", "third-party", "thirdparty")
    BUILD_OUTPUT = ("build", "build_out")


_ROLE_BY_NAME = {name: role for role in Role for name in role.value}


def classify(path: str) -> set[Role]:
    """The roles of all directories on a path. Ordinary code has none."""
    return {_ROLE_BY_NAME[name] for name in path.split("/") if name in _ROLE_BY_NAME}


def names_of(*roles: Role) -> frozenset[str]:
    """The names of the directories that have these roles, for a search that skips them."""
    return frozenset(name for role in roles for name in role.value)


TESTS_AND_EXAMPLES = names_of(Role.TEST, Role.SAMPLE)
# Some projects keep all their tests in one test/. It has no role, so operators in it still count.
ANY_TESTS = names_of(Role.TEST) | {"test"}
# No source in these becomes a part of an operator.
NOT_BUILT = TESTS_AND_EXAMPLES | names_of(Role.DOCS, Role.SCRIPTS, Role.BUILD_OUTPUT)
NOT_OWN = names_of(Role.VENDORED, Role.BUILD_OUTPUT)  # fetched or generated
# A definition in these may be meant to count, whereas one in the others is a sample or a copy.
SHARED_CODE = names_of(Role.SHARED, Role.CMAKE)
# Other vendored code is searched if a question asks for that.
NO_OPERATORS = NOT_BUILT | SHARED_CODE | {FETCHED_DIR}


def is_test_or_example(path: str, below: str = ".") -> bool:
    """Only the part of the path below that directory counts."""
    names = f"{path}/".removeprefix(f"{below}/").split("/")
    return not TESTS_AND_EXAMPLES.isdisjoint(names)


def is_in_tests(path: str) -> bool:
    return not ANY_TESTS.isdisjoint(path.split("/"))


def shared_directory(file: str) -> str | None:
    """The outermost directory of shared code that holds the file."""
    names = file.split("/")[:-1]
    for depth, name in enumerate(names, 1):
        # Some downstream projects share code in utils/. It has no role, as it may be a category.
        if name in (SHARED_DIR, "utils"):
            return "/".join(names[:depth])
    return None
