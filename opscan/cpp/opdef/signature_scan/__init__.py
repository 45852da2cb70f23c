"""Runs the evaluator to find signatures. The SDK's rules for them are in `opdef.signature`.

`variants` is the way in. `host` and `values` make the evaluator follow the SDK's objects,
and `evaluation` merges the results for all builds.
"""
