"""The kinds of source files, by the ends of their names."""

SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx")  # that may hold a definition
HOST_SOURCES = (".c", *SOURCE_SUFFIXES)
COMPILED = (*HOST_SOURCES, ".asc", ".cce")
HEADERS = (".h", ".hh", ".hpp", ".hxx")
CODE = (*COMPILED, *HEADERS, ".inc", ".inl")
SCRIPTS = (".py", ".sh", ".bash")
CMAKE_FILE = "CMakeLists.txt"
