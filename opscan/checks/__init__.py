"""The rules of `opscan check`, and what decides which of their findings are shown.

A run goes through these modules in order:

- `selection` says which rules apply, and `scope` to which operators and files.
- `gathering` runs the built-in `rules`, and the rules of `packs`.
- `run` sets aside the findings that `suppressions` and the `baseline` accept.
- `inherited` finds those that the merge base has too.
- `fixing` applies the fixes that findings carry, and verifies them.
"""
