"""Times opscan on generated repositories of 700 and 7,000 operators.

usage: python benchmarks/scale.py [ROUNDS]
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import OPSCAN, measure

DEMO = Path(__file__).parents[1] / "fixtures" / "ops-demo"
# Between them: by name, by arch, through a helper,
# and an operator that includes and depends on another.
MODELS = ("math/is_finite", "math/lerp", "activation/gelu", "conversion/concat", "conversion/stack")
EXTRA_HEADERS = 12  # for each operator, which makes about as many sources as real ones have


def generate(root: Path, count: int) -> None:
    for shared in ("cmake", "common"):
        shutil.copytree(DEMO / shared, root / shared)
    files = {
        file.relative_to(DEMO): file.read_text()
        for model in MODELS
        for file in (DEMO / model).rglob("*.*")
    }
    for number in range(count // len(MODELS)):

        def renamed(text: str, number: int = number) -> str:
            for name in (Path(model).name for model in MODELS):
                camel = name.title().replace("_", "")
                text = text.replace(name, f"{name}_v{number}").replace(camel, f"{camel}V{number}")
            return text

        headers = {
            Path(
                model, f"op_kernel/part{index}.h"
            ): f'#include "kernel_operator.h"\n#include "part{index + 1}.h"\n'
            for model in MODELS
            for index in range(EXTRA_HEADERS)
        }
        for path, text in (files | headers).items():
            file = root / renamed(str(path))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(renamed(text))
    (root / "opscan.toml").touch()
    (root / "shared.txt").write_text("common/inc/tiling/block_split.h\n")
    (root / "private.txt").write_text("math/lerp_v0/op_kernel/part5.h\n")
    make_history(root)


def make_history(root: Path) -> None:
    """Three commits: the operators, then an attribute for one of them, and then another for all."""

    def commit() -> None:
        identity = [
            "-c",
            "user.name=benchmark",
            "-c",
            "user.email=benchmark@example.invalid",
            "-c",
            "gc.auto=0",
        ]
        for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "change"]):
            subprocess.run(["git", *identity, *arguments], cwd=root, check=True)

    commit()
    definitions = sorted(root.glob("*/*/op_host/*_def.cpp"))
    for attribute, files in (("first", definitions[:1]), ("second", definitions)):
        for file in files:
            added = f'this->Attr("{attribute}").AttrType(OPTIONAL).Int(1);\nthis->Input('
            file.write_text(file.read_text().replace("this->Input(", added, 1))
        commit()
    subprocess.run(["git", "repack", "-adq"], cwd=root, check=True)  # as in a clone


def main(rounds: int) -> None:
    questions = {
        "supports": ["supports", "--soc", "ascend950"],
        "show": ["show", "--format", "json"],
        "diff, one operator changed": ["diff", "HEAD~2", "HEAD~1"],
        "diff, all operators changed": ["diff", "HEAD~1", "HEAD"],
        "check": ["check"],
        "affected, a private header": ["affected", "-f", "{}/private.txt"],
        "affected, a header of all": ["affected", "-f", "{}/shared.txt"],
        "matrix": ["matrix", "--shards", "8"],
    }
    with tempfile.TemporaryDirectory() as scratch:
        for count in (700, 7000):
            generate(Path(scratch, str(count)), count)
        for name, arguments in questions.items():
            commands = {
                root: [OPSCAN, *(word.format(root) for word in arguments), "--root", root]
                for root in ("700", "7000")
            }
            small, large = measure(
                commands, Path(scratch), rounds, warm_up=0
            ).values()  # The files are new, so warm.
            ratio = large.seconds / small.seconds
            print(
                f"{name:28} {small.seconds:5.2f} s {large.seconds:6.2f} "
                f"s {ratio:5.1f} x {large.megabytes:4.0f} MB"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
