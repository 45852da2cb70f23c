"""From C++ source to registrations: preprocess, parse, evaluate. The only user of tree-sitter."""
