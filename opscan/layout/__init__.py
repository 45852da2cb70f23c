"""Where things are in a repository, told from the names of its directories.

roles        `classify`: tests, samples, shared and vendored code, and build output
listings     the names in each directory
directories  `Layout`: the operator directories
gaps         the places that may hide an operator
gitmodules   the submodules
"""
