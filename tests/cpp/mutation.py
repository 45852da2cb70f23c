"""Random damage to C++ source, of the kinds that editing and merging do."""

import re

_TOKEN = re.compile(r'"[^"\n]*"|\w+|\s+|::|->|.')
_STRAYS = [
    *"(){}[]<>;,.:*&=?#\\\"'\n",
    *["/*", "*/", "//", "::", "...", "##", 'R"(', " this ", " return ", " else ", " const ", " auto ", " template "],
    *["if (x) ", "return;", "throw 1;", "MACRO(x)", " MACRO ", "[&] {", "namespace n {", "struct S {", "goto out;"],
    *["\n#if 0\n", "\n#ifdef X\n", "\n#else\n", "\n#endif\n", "\n#define X(a) a\n", "\n#if (\n", "\n#include X\n"],
]


def mutate(text, random):
    tokens = _TOKEN.findall(text)
    for _ in range(random.choice([1, 1, 2, 4])):
        start = random.randrange(len(tokens) + 1)
        end, other = start + random.choice([1, 1, 2, 5, 20]), random.randrange(len(tokens) + 1)
        match random.randrange(5):
            case 0:
                del tokens[start:end]
            case 1:
                tokens[other:other] = tokens[start:end]
            case 2:
                tokens[start : start + 1] = tokens[other : other + 1]
            case _:
                tokens.insert(start, random.choice(_STRAYS))
    return "".join(tokens)
