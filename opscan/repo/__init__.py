"""The model of a repository: its operators, their CMake and their kernel configs."""
