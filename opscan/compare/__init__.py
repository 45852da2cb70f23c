"""How support changed between two revisions.

`revisions` opens the two sides, `touched` finds the operators that may differ, `matching` pairs
them by type, `partners` pairs the definitions of a type that has several, and `compatibility`
judges the signatures of each pair. `notes` tells what has changed outside the comparison.
"""
