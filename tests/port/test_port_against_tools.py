"""On generated operators, real cmake and g++ must give the new SoC what its model has, and change no other."""

import os
import random

import pytest

from tests.port.build import SOCS, write_build
from tests.support.compiler import run_definitions

FIRST_SEED = int(os.environ.get("OPSCAN_TEST_SEED", "0"))
OPERATORS = 25


def generate_body(rng, socs):
    lines = ["OpAICoreConfig a;", "auto& core = AICore();", "(void)core;"]
    for number, soc in enumerate(socs):
        lines.append(f'a.ExtendCfgInfo("note", "{number}");')
        lines.append(
            rng.choice(
                [
                    'this->AICore().AddConfig("{}", a);  // a comment',
                    'core.AddConfig("{}");',
                    'AICore().AddConfig(\n"{}",\na); a.ExtendCfgInfo("later", "x");',
                    'AICore().AddConfig("{0}").AddConfig("{0}", a);',
                    '{{ OpAICoreConfig b; b.ExtendCfgInfo("own", "b"); core.AddConfig("{}", b); }}',
                ]
            ).format(soc)
        )
    return "\n".join(lines)


def generate_cmake(rng, socs):
    def spelled(words):
        return rng.choice([" ".join(words), '"' + ";".join(words) + '"', "\n".join(f'"{word}"' for word in words)])

    directories = spelled([rng.choice(["arch22", "arch35"]) for _ in socs])
    text = rng.choice(
        [
            f"add_modules_sources(COMPUTE_UNIT {spelled(socs)} TILING_DIR {directories})\n",
            f"set(KEYS {spelled(socs)})\nset(DIRS {directories})\n"
            "add_modules_sources(TILING_DIR ${DIRS} COMPUTE_UNIT ${KEYS})\n"
            "add_kernel_sources(COMPUTE_UNITS ${KEYS} AUTO_SYNC false)\n",
        ]
    )
    for soc in socs:
        call = f"add_kernel_sources(KERNEL_SRC k{rng.randrange(9)}.cpp OPTIONS -O{rng.randrange(9)}"
        text += rng.choice(
            [
                "",
                f"{call} COMPUTE_UNITS {soc})\n",
                f'if(ASCEND_COMPUTE_UNIT STREQUAL "{soc}")\n{call})\nelse()\nadd_kernel_sources(OPTIONS -g)\nendif()\n',
                f'if(NOT "{soc}" IN_LIST ASCEND_COMPUTE_UNIT AND TRUE)\n{call})\nendif()\n',
                f'if("${{ASCEND_COMPUTE_UNIT}}" MATCHES "^{soc}")\n{call})\nendif()\n',
            ]
        )
    return text


def configured(tree, soc, scratch):
    done = tree.call("cmake", "-S", ".", "-B", scratch / soc, f"-DASCEND_COMPUTE_UNIT={soc}")
    assert done.returncode == 0, done.stderr
    return [line for line in done.stdout.splitlines() if line.startswith("-- gets")]


@pytest.mark.parametrize(("new", "model"), [("ascend350", "ascend950"), ("ascend950", "ascend910b")])
def test_the_new_soc_is_built_like_its_model(tree, tmp_path_factory, new, model):
    scratch = tmp_path_factory.mktemp("tools")
    write_build(tree)
    files = []
    for seed in range(FIRST_SEED, FIRST_SEED + OPERATORS):
        rng = random.Random(f"{new} {seed}")
        socs = [soc for soc in SOCS if soc == model or (soc != new and rng.random() < 0.5)]
        rng.shuffle(socs)
        files.append(tree.operator(f"math/op{seed}", generate_body(rng, socs), cmake=generate_cmake(rng, socs)))
        for directory in ("arch22", "arch35"):
            tree.write(f"math/op{seed}/op_host/{directory}/op_tiling.cpp")
    built = {soc: configured(tree, soc, scratch) for soc in SOCS if soc != new}
    registered = run_definitions(files, scratch)

    tree.output("port", "--soc", new, "--like", model, "math", "--write")

    assert {soc: configured(tree, soc, scratch) for soc in SOCS} == built | {new: built[model]}
    assert run_definitions(files, scratch) == {name: socs | {new: socs[model]} for name, socs in registered.items()}
    assert tree.output("port", "--soc", new, "--like", model, "math") == ""
