"""The kinds of C and C++ files, by the ends of their names."""

from opscan.repo.repository import SOURCE_SUFFIXES

HOST_SOURCES = (".c", *SOURCE_SUFFIXES)
COMPILED = (*HOST_SOURCES, ".asc", ".cce")
HEADERS = (".h", ".hh", ".hpp", ".hxx")
CODE = (*COMPILED, *HEADERS, ".inc", ".inl")
