"""Moves operators from AddConfig to AddConfigByArch: exact edits, each verified by reading the result."""
