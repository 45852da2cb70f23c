"""How the SDK turns a definition's calls into signatures. Nothing here reads C++.

`objects` holds what the calls have recorded, and `methods` applies one call. `resolve` then gives
each SoC's signature by the steps in `merging` and `expansion`.
"""
