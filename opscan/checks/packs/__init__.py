"""Rule packs are conventions about C and C++ calls, written in TOML. See docs/rule-packs.md."""
