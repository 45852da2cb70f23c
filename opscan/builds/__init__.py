"""How the builds of a repository work, as their own files tell it.

catalog, build      which builds there are, and the door to one of them
runs, open_runs     runs of its CMake, for one SoC or with every branch
reading, facts      what a run has shown
the others          one kind of answer each, drawn from those facts or from the build's scripts
"""
