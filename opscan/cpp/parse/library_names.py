"""What the index must be told about a library whose headers are never read."""

import re
from collections.abc import Collection
from typing import NamedTuple


class LibraryNames(NamedTuple):
    """Names that keep the library's meaning, even where the unit declares a stand-in for them."""

    classes: Collection[str]
    constants: re.Pattern[str]  # matches the name of an enumerator
    macros: Collection[str]  # their calls at file scope look like declarations to the parser
