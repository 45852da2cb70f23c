"""Stage 4. The C++ evaluator. It knows nothing of CANN.

Start with `values` (what it computes with), `machine` (its state) and `host` (how a library plugs
in). `interpreter` sends each syntax node to its handler in `expressions`, `statements`, `loops` or
`switch`. Code that has no handler goes to `unfollowed_code`, so that no wrong value survives it.
"""
