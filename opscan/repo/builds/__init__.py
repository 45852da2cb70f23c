"""How the builds of a repository work, as their own files tell it.

The model recognises conventions, and never a repository. Each part is read when a
question first needs it, and carries the file and line that told it.

| module         | what it answers                                             |
|----------------|-------------------------------------------------------------|
| `catalog`      | where the builds are, and which operators each one builds   |
| `build`        | all that is known of one build, with the user's overrides   |
| `files`        | which files make up a build, and a search through them      |
| `conventions`  | what those files say: one function for each question        |
| `macros`       | which functions and macros the build defines                |
| `groups`       | which directories the build takes as one name               |
| `tiling_macro` | how a macro pairs keys with tiling directories              |
| `tiling_table` | the one table that picks tiling for a whole build           |
"""

from opscan.repo.builds.build import MODULE_MACROS, Build
from opscan.repo.builds.catalog import Builds
from opscan.repo.builds.files import Fact
from opscan.repo.builds.tiling_macro import TilingMacro
from opscan.repo.builds.tiling_table import TilingTable

__all__ = ["MODULE_MACROS", "Build", "Builds", "Fact", "TilingMacro", "TilingTable"]
