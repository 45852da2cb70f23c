"""Seeded random CMake scripts. Each reports what it sees by calling record()."""

VARIABLES = ("A", "B", "C", "D")
SWITCHES = ("ON_1", "ON_2")  # the command line sets these, and the reader is not told


class ScriptWriter:
    """Writes one script, with its included files and subdirectories, into `files`."""

    def __init__(self, chance, directory, has_switches):
        self.chance = chance
        self.directory = directory
        self.has_switches = has_switches
        self.files = {}
        self.callables = []
        self.count = 0

    def write(self):
        body = self.statements(self.chance.randint(4, 9), depth=0, names=(), in_loop=False)
        self.files[f"{self.directory}/CMakeLists.txt"] = f"{body}\n{self.record()}\n"
        return self.files

    def number(self):
        self.count += 1
        return self.count

    def record(self):
        """Each call has a label, by which the two runs are matched."""
        return "\n".join(f'record(r{self.number()} "${{{name}}}")' for name in self.chance.sample(VARIABLES, 3))

    def word(self):
        return self.chance.choice(["a", "b", "c", "x1", "Mixed", "0", "1", "OFF", "dir/f.cpp"])

    def value(self, names):
        word = self.word()
        variable = "${" + self.chance.choice([*VARIABLES, *names, *names]) + "}"
        plain = [word, word, f'"{word}"', variable, variable, f'"{variable}"', f'"{word};y"', f"p{variable}s"]
        odd = [f"[[{word}]]", f"{word};;y", '""', "#[[ c ]] z", "# c)\n", "${${POINTER}}", "${UNSET}", '"a\\tb"']
        odd += [f"{variable}{variable}", '"\\${A}"', "a\\;b", '"[a;b]"', "a\\ b"]
        return self.chance.choice(plain if self.chance.random() < 0.85 else odd)

    def values(self, names, least=0):
        return " ".join(self.value(names) for _ in range(self.chance.randint(least, 3)))

    def condition(self, names, depth=0):
        name = self.chance.choice([*VARIABLES, *names])
        forms = [name, f"DEFINED {name}", f'"${{{name}}}" STREQUAL "{self.word()}"', f'{name} STREQUAL ""', "TRUE"]
        forms += [f"{self.word()} IN_LIST {name}", f'"${{{name}}}" MATCHES "^[a-c].*;"', f"{name} EQUAL 1", "0"]
        forms += [f'"${{{name}}}"', f"{name} STREQUAL {self.chance.choice(VARIABLES)}"]
        if self.has_switches:
            forms += SWITCHES * 3
        if depth < 2 and self.chance.random() < 0.3:
            parts = [self.condition(names, 2) for _ in range(self.chance.randint(1, 4))]
            parts = [self.chance.choice(["", "NOT "]) + part for part in parts]
            chain = parts[0] + "".join(self.chance.choice([" AND ", " OR "]) + part for part in parts[1:])
            return self.chance.choice([chain, f"NOT ({chain})"])
        return self.chance.choice(forms)

    def assignment(self, names):
        name, other = self.chance.choice(VARIABLES), self.chance.choice(VARIABLES)
        values = self.values(names)
        quoted = f'"${{{other}}}"'
        common = [f"set({name} {values})", f"SET ( {name}\n{values})", f"list(APPEND {name} {values})"]
        scopes = [
            f"unset({name})",
            f"unset({name} CACHE)",
            f"unset({name} PARENT_SCOPE)",
            f"set({name} {values} PARENT_SCOPE)",
            f'set({name} {values} CACHE STRING "")',
            f'set({name} {self.word()} {values} CACHE STRING "" FORCE)',
            f'set({name} {values} CACHE INTERNAL "")',
            f'option({name} "" ON)',
            f"set(POINTER {name})",
            f"set(${{POINTER}} {values})",
        ]
        computed = [
            f"list(PREPEND {name} {values})",
            f"list(REMOVE_ITEM {name} a {self.word()})",
            f"list(REMOVE_DUPLICATES {name})",
            f"list(REVERSE {name})",
            f"list(SORT {name})",
            f"list(LENGTH {other} {name})",
            f"list(FIND {other} {self.word()} {name})",
            f'list(JOIN {other} "-" {name})',
            f"list(POP_FRONT {other} {name})",
            f'list(FILTER {name} EXCLUDE REGEX "^[ab]$")',
            f"list(TRANSFORM {name} PREPEND p/)",
            f"list(TRANSFORM {other} APPEND .c OUTPUT_VARIABLE {name})",
            f"list(APPEND {other} e)\nlist(GET {other} -1 {name})",
            f"list(APPEND {other} e f)\nlist(SUBLIST {other} 1 2 {name})",
            f"list(APPEND {other} e)\nlist(REMOVE_AT {other} 0)",
            f"string(APPEND {name} {values})",
            f"string(CONCAT {name} {values})",
            f"string(TOUPPER {quoted} {name})",
            f"string(LENGTH {quoted} {name})",
            f"string(SUBSTRING {quoted} 0 2 {name})",
            f'string(REPLACE "a" "q;r" {name} {quoted})',
            f'string(REGEX REPLACE "a" "q" {name} {quoted})',
            f"string(MD5 {name} {quoted})",
            f"get_filename_component({name} {quoted} {self.chance.choice(['NAME', 'DIRECTORY', 'NAME_WE'])})",
            f'list(LENGTH {other} n)\nmath(EXPR {name} "${{n}} - 1")',
            f'cmake_parse_arguments(P "c" "a" "b;x1" {values} {self.values(names)})\nset({name} "${{P_a}}" ${{P_b}})',
            f'cmake_parse_arguments(P "c" "a" "b" {values})\nset({name} ${{P_c}} ${{P_UNPARSED_ARGUMENTS}})',
            f'cmake_parse_arguments(P "" "a" "b" {values})\nset({name} ${{P_KEYWORDS_MISSING_VALUES}})',
        ]
        return self.chance.choice(self.chance.choice([common, common, scopes, scopes, computed]))

    def statements(self, count, depth, names, in_loop):
        return "\n".join(self.statement(depth, names, in_loop) for _ in range(count))

    def statement(self, depth, names, in_loop):
        kinds = ["assignment"] * 8 + ["record"] * 2 + ["call"] * (3 if self.callables else 0)
        if depth < 3:
            kinds += ["if"] * 3 + ["foreach", "while", "define", "define", "include", "subdirectory", "block", "leave"]
        kind = self.chance.choice(kinds)

        def body(names=names, in_loop=in_loop):
            return self.statements(self.chance.randint(1, 3), depth + 1, names, in_loop)

        if kind == "assignment":
            return self.assignment(names)
        if kind == "record":
            return self.record()
        if kind == "call":
            return f"{self.chance.choice(self.callables)}({self.word()} {self.values(names)})"
        if kind == "if":
            later = self.chance.choice(["", f"else()\n{body()}\n", f"elseif({self.condition(names)})\n{body()}\n"])
            return f"if({self.condition(names)})\n{body()}\n{later}endif()"
        if kind == "leave":
            way = self.chance.choice(["return", "break", "continue"] if in_loop else ["return"])
            return f"if({self.condition(names)})\n{way}()\nendif()"
        if kind == "foreach" and self.chance.random() < 0.2:
            return f"foreach(left right IN ZIP_LISTS B C)\n{body((*names, 'left', 'right'), True)}\nendforeach()"
        if kind == "foreach":
            name = self.chance.choice(["item", "item", "A"])
            items = self.chance.choice([self.values(names), "IN LISTS B C ITEMS z", "RANGE 2", "RANGE 1 4 2"])
            return f"foreach({name} {items})\n{body((*names, name), True)}\nendforeach()"
        if kind == "while":
            counter = f"i{self.number()}"
            step = f'math(EXPR {counter} "${{{counter}}} + 1")'
            test = f"{counter} LESS 2 AND ({self.condition(names)})"
            return f"set({counter} 0)\nwhile({test})\n{step}\n{body(in_loop=True)}\nendwhile()"
        if kind == "block":
            return f"block({self.chance.choice(['', 'PROPAGATE A B'])})\n{body()}\nendblock()"
        if kind == "define":
            return self.definition(body, names, depth)
        return self.other_file(kind, body)

    def definition(self, body, names, depth):
        kind = self.chance.choice(["function", "macro"])
        name = f"{self.directory}_f{self.number()}"
        parameter = self.chance.choice(["first", "first", "B"])
        known = list(self.callables)
        text = body((parameter, "ARGN", "ARGV", "ARGC", "ARGV0"), False)
        # Only a definition that surely runs may be called from elsewhere.
        self.callables = [*known, name] if depth == 0 else known
        return f"{kind}({name} {parameter})\n{text}\nend{kind}()\n{name}({self.word()} {self.values(names)})"

    def other_file(self, kind, body):
        name = f"part{self.number()}"
        known = self.callables
        self.callables = []  # one of them might add the same subdirectory again
        text = body((), False)
        self.callables = known
        path = f"${{CMAKE_SOURCE_DIR}}/{self.directory}/{name}"
        if kind == "include":
            guard = self.chance.choice(["", "", "include_guard()\n", "include_guard(GLOBAL)\n"])
            self.files[f"{self.directory}/{name}.cmake"] = f"{guard}{text}\n"
            return f"include({path}.cmake)"
        self.files[f"{self.directory}/{name}/CMakeLists.txt"] = f"{text}\n"
        return f"next_build_directory()\nadd_subdirectory({path} ${{CMAKE_BINARY_DIR}}/${{BUILD_DIRECTORY}})"
