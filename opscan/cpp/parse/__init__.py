"""Stage 3. The syntax tree from tree-sitter, and the index of declarations."""
