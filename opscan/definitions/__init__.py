"""Operators, as their definitions and the files beside them describe them."""
