"""Rule packs are conventions about C and C++ calls, written in TOML.

See docs/reference/rule-packs.md.
"""
