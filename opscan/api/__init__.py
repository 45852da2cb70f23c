"""The public Python API, with a module for each kind of question.

Import its names from `opscan`.
"""
