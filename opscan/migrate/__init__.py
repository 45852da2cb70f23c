"""Moves operators to AddConfigByArch, and verifies each edit by reading the result."""
