"""The CMake reader: syntax, variables and the arguments that commands get."""
