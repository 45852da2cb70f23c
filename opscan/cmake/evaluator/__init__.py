"""Runs a CMake project without CMake, and records what it does. Only builds/ uses this package.

program              files as nested steps
values, unknowns     strings and lists, and the text that only a real configure can tell
variables, machine   the state of a run, and branches on conditions that are not decided
conditions           if() and while()
commands/            what each command does
run, trace           how a run starts, and what it records
"""
