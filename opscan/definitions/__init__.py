"""Operators, as their definitions and the files beside them describe them.

`Inventory` scans directories into operators. The other modules add what only some questions need,
such as signatures, kernel configs, and the owner of a file.
"""
