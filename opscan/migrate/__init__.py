"""Moves operators from AddConfig to AddConfigByArch,
and verifies each edit by reading the result.
"""
