"""From changed files to the operators that they can break."""
