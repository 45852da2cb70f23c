"""Where things are in a repository, told from the names of its directories.

listings     the names in each directory
directories  `Layout`: the operator directories
gaps         the places that may hide an operator
gitmodules   the submodules
"""
