"""Rule packs: conventions about C and C++ calls, written in TOML. docs/rule-packs.md describes them."""
