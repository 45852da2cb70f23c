"""How support changed between two revisions. `matching` is the door.

`revisions` opens the two sides, `touched` finds the operators that may differ, and `support` groups
them by type. `unpaired` tells of those that only one side has. For the others, `pairs` reads what
`pair` compares: `partners` pairs the definitions of a type that has several, `compatibility` and
`combinations` judge signatures, and `built` asks the builds.

`doubts` decides which problems may hide a change, with the help of `edits`. `notes` tells what is
outside the comparison. `released` and `allowing` decide which losses are accepted.
"""
