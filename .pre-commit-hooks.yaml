# The hooks run serially: opscan uses all cores itself, and parallel runs would report one operator several times.
- id: opscan-check
  name: opscan check
  description: Find SoC mistakes in the operators that the staged files touch.
  entry: opscan check --deleted
  language: python
  types: []  # symbolic links too
  always_run: true  # A commit that only deletes files passes none.
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  require_serial: true

- id: opscan-diff
  name: opscan diff
  description: Fail if the commit takes away a SoC, a type or anything else that a caller could use.
  entry: opscan diff HEAD --check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
  require_serial: true

- id: opscan-migrate
  name: opscan migrate
  description: Fail if a staged operator registers by SoC name where it could register by arch.
  entry: opscan migrate --check
  language: python
  files: (\.(cpp|cc|cxx|h|hh|hpp|hxx|inc|cmake)|(^|/)CMakeLists\.txt)$
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  require_serial: true
