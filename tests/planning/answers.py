"""The answers of `affected` and `matrix`, in a form that is easy to compare."""

import json


def affected(tree, *files):
    return tree.lines("affected", *tree.changed(*files))


def socs(tree, file):
    operators = tree.json("affected", *tree.changed(file))["operators"]
    return {operator["path"]: operator["socs"] for operator in operators}


def jobs(tree, *arguments, **options):
    (line,) = tree.lines("matrix", *arguments, **options)
    return [(job["soc"], job["shard"], job["ops"]) for job in json.loads(line)["include"]]


def names_by_soc(tree, *arguments):
    return {soc: names for soc, _, names in jobs(tree, *arguments)}
