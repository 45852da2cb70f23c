"""Random definitions that mix and nest the forms which the scanner follows."""

import itertools
import random

SOCS = ["ascend910b", "ascend910_93", "ascend950", "ascend310p", "ascend910", *(f"ascend{n}x" for n in range(40))]
ARCHS = ["DAV_1001", "DAV_2002", "DAV_2201", "DAV_3002", "DAV_3510"]
BUILD_MACROS = ["WITH_A", "WITH_B"]  # tested by the preprocessor; item is defined or not
BUILD_LEVEL = "BUILD_LEVEL"  # tested by C++ too, so always defined


class Place:
    """What the code at some point can use."""

    def __init__(self, cores, socs=(), in_class=False, in_loop=False, in_macro=False):
        self.cores, self.socs = list(cores), list(socs)
        self.in_class, self.in_loop, self.in_macro = in_class, in_loop, in_macro

    def but(self, **changes):
        return Place(**vars(self) | changes)


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.type = f"Op{seed}"
        self.numbers = itertools.count()
        self.header, self.members, self.base_members, self.outside = [], [], [], []

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def name(self, stem):
        return f"{stem}{self.type.upper() if stem.isupper() else self.type}_{next(self.numbers)}"

    def declare(self, stem, template):
        name = self.name(stem)
        self.header.append(template.replace("@", name))
        return name

    def literal(self):
        return f'"{self.random.choice(SOCS)}"'

    def soc(self, place):
        soc = self.random.choice(SOCS)
        return self.pick(
            f'"{soc}"',
            *place.socs * 3,
            f'"{soc[:4]}" "{soc[4:]}"',
            lambda: self.declare("k", f'constexpr const char* @ = "{soc}";'),
            lambda: self.declare("k", f'static const char @[] = "{soc}";'),
            lambda: self.declare("k", f'const std::string @("{soc}");') + ".c_str()",
            lambda: self.declare("n", f'namespace @ {{ constexpr auto kSoc = "{soc}"; }}') + "::kSoc",
            lambda: self.declare("S", f'#define @ "{soc}"'),
            lambda: self.declare("S", "#define @_(x) #x\n#define @(n) @_(ascend##n)") + f"({soc[6:]})",
            lambda: self.declare("get", f'inline const char* @() {{ return "{soc}"; }}') + "()",
            lambda: self.declare("k", f'const char* const @[] = {{{self.literal()}, "{soc}"}};') + "[1]",
            lambda: f"({self.truth(place)} ? (const char*){self.literal()} : {self.soc(place)})",
        )

    def arch(self):
        arch = self.random.choice(ARCHS)
        return self.pick(
            f"Ops::Base::{arch}",
            f"NpuArch::{arch}",
            arch,
            lambda: self.declare("k", f"constexpr NpuArch @ = NpuArch::{arch};"),
            lambda: self.declare("A", "#define @(n) Ops::Base::DAV_##n") + f"({arch[4:]})",
        )

    def truth(self, place):
        number = self.random.randrange(3)
        return self.pick(
            "true",
            "false",
            f"{BUILD_LEVEL} > {number}",
            lambda: self.declare("k", f"constexpr int @ = {number};") + f" {self.pick('==', '<', '!=')} 1",
            lambda: f"strcmp({self.soc(place)}, {self.soc(place)}) {self.pick('==', '!=')} 0",
            lambda: f"std::string({self.soc(place)}) != {self.literal()}",
            lambda: f"{self.arch()} == {self.arch()}",
            lambda: f"!({self.truth(place)})",
            lambda: f"({self.truth(place)} {self.pick('&&', '||')} {self.truth(place)})",
        )

    def registration(self, place):
        core, gap = self.random.choice(place.cores), self.pick("", "", "\n    ", " /* 注释 */ ")
        return self.pick(
            lambda: f"{core}.AddConfig({gap}{self.soc(place)});",
            lambda: f"{core}.AddConfig({self.soc(place)}){gap}.AddConfig({self.soc(place)});",
            lambda: f"{{ OpAICoreConfig c; c.DynamicRankSupportFlag(true); {core}.AddConfig({self.soc(place)}, c); }}",
            lambda: f"opbase::ArchConfigHelper::AddConfigByArch({gap}{core},{gap} {self.arch()});",
        )

    def block(self, place, depth):
        return "\n".join(self.statement(place, depth) for _ in range(self.random.randint(1, 2)))

    def statement(self, place, depth):
        if depth <= 0:
            return self.registration(place)
        forms = [self.alias, self.variable, self.branch, self.loop, self.function, self.closure, self.decoy, self.jump]
        forms += [] if place.in_macro else [self.macro, self.conditional]
        forms += [self.method] * 2 if place.in_class else []
        return self.random.choice(forms)(place, depth - 1)

    def alias(self, place, depth):
        name, core = self.name("core"), self.random.choice(place.cores)
        declaration, use = self.pick(
            (f"auto& {name} = {core};", name),
            (f"OpAICoreDef& {name}({core});", name),
            (f"auto* {name} = &{core};", f"(*{name})"),
        )
        return f"{{ {declaration}\n{self.block(place.but(cores=[use]), depth)} }}"

    def variable(self, place, depth):
        name = self.name("soc")
        change = self.pick(
            "", f"{name} = @;", f"if (?) {name} = @;", f"{{ auto& r = {name}; r = @; }}", f"*&{name} = @;"
        )
        change = change.replace("?", self.truth(place)).replace("@", self.soc(place))
        inner = place.but(socs=[*place.socs, name])
        return f"{{ const char* {name} = {self.soc(place)}; {change}\n{self.block(inner, depth)} }}"

    def branch(self, place, depth):
        first, second = self.block(place, depth), self.block(place, depth)
        if self.random.random() < 0.25:
            stop = self.pick("break;", "")
            return f"switch ({self.random.randrange(3)}) {{ case 0: {{ {first} }} {stop} case 1: {{ {second} }} }}"
        return f"if ({self.truth(place)}) {{\n{first}\n}}" + self.pick("", f" else {{\n{second}\n}}")

    def loop(self, place, depth):
        item, items = self.name("item"), f"{self.literal()}, {self.literal()}"
        head, soc = self.pick(
            (f"const char* {item} : {{{items}}}", item),
            lambda: (f"auto {item} : " + self.declare("k", f"constexpr const char* @[] = {{{items}}};"), item),
            lambda: (
                f"const auto& {item} : " + self.declare("k", f"const std::vector<std::string> @ = {{{items}}};"),
                f"{item}.c_str()",
            ),
            lambda: (
                f"size_t {item} = 0; {item} < "
                + (name := self.declare("k", f"constexpr std::array<const char*, 2> @{{{{{items}}}}};"))
                + f".size(); ++{item}",
                f"{name}[{item}]",
            ),
        )
        return f"for ({head}) {{\n{self.block(place.but(socs=[*place.socs, soc], in_loop=True), depth)}\n}}"

    def jump(self, place, depth):
        jump = self.pick("break", "continue") if place.in_loop else "return"
        return f"{self.registration(place)} if ({self.truth(place)}) {jump};"

    def callee(self, place, inner, depth):
        """Parameters with a default, a body that uses them, and arguments that may leave the default out."""
        first, second = self.name("a"), self.name("b")
        body = self.block(inner.but(socs=[*inner.socs, first, second], in_loop=False), depth)
        arguments = ", ".join(self.soc(place) for _ in range(self.random.randint(1, 2)))
        return f"const char* {first}, const char* {second}", f" = {self.literal()}", body, arguments

    def function(self, place, depth):
        parameter, use, argument = self.pick(
            ("OpAICoreDef& core", "core", self.random.choice(place.cores)),
            ("OpAICoreDef* core", "(*core)", "&" + self.random.choice(place.cores)),
            *[("OpDef& op", "op.AICore()", "*this"), ("OpDef* op", "op->AICore()", "this")] * place.in_class,
        )
        parameters, default, body, arguments = self.callee(place, Place([use]), depth)
        name = self.declare("Add", f"static void @({parameter}, {parameters}{default})\n{{\n{body}\n}}")
        return self.pick(*[f"{name}({argument}, {arguments});"] * 4, ";")

    def method(self, place, depth):
        name, where = self.name("Add"), self.pick("inside", "outside", "base")
        inner = Place(["this->AICore()", "AICore()"], in_class=where != "base")
        parameters, default, body, arguments = self.callee(place, inner, depth)
        if where == "outside":
            self.members.append(f"void {name}({parameters}{default});")
            self.outside.append(f"void {self.type}::{name}({parameters})\n{{\n{body}\n}}")
        else:
            members = self.members if where == "inside" else self.base_members
            members.append(f"void {name}({parameters}{default})\n{{\n{body}\n}}")
        return f"{self.pick('this->', '')}{name}({arguments});"

    def closure(self, place, depth):
        name = self.name("add")
        parameters, default, body, arguments = self.callee(place, place, depth)
        calls = f"{name}({arguments});" * self.pick(0, 1, 1, 2)
        return f"{{ auto {name} = [&]({parameters}{default}) {{\n{body}\n}}; {calls} }}"

    def macro(self, place, depth):
        body = self.block(place.but(socs=["soc"], in_macro=True, in_loop=False), depth).replace("\n", " \\\n")
        name = self.declare("ADD", f"#define @(soc) do {{ {body} }} while (0)")
        return f"{name}({self.pick('', chr(10))}{self.soc(place)});"

    def conditional(self, place, depth):
        first, second = BUILD_MACROS if self.random.random() < 0.5 else BUILD_MACROS[::-1]
        test = self.pick(
            "if 0", "if 1", f"ifdef {first}", f"ifndef {first}", f"if defined({first}) && !defined {second}"
        )
        otherwise = self.pick("", "else", f"elif {BUILD_LEVEL} == 1")
        rest = f"#{otherwise}\n{self.block(place, depth)}\n" if otherwise else ""
        return f"\n#{test}\n{self.block(place, depth)}\n{rest}#endif\n"

    def decoy(self, place, depth):
        call = f"this->AICore().AddConfig({self.literal()});"
        escaped = call.replace('"', '\\"')
        return self.pick(f"/* {call} */;", f'(void)"{escaped}";', f'(void)R"x({call} // )x";') + self.statement(
            place, depth
        )

    def first_statements(self):
        return 'this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT});'

    def config_at_file_scope(self):
        return "[] { return OpAICoreConfig(); }"

    def files(self):
        """The definition and its header, by name."""
        in_base = self.block(Place(["this->AICore()"]), 1)
        body = self.block(Place(["this->AICore()"], in_class=True), 3)
        first_statements = self.first_statements()
        extra = self.pick(
            "", "", lambda: f"REGISTER_OP_AICORE_CONFIG({self.type}, ascend310b, {self.config_at_file_scope()});"
        )
        header = [
            "#pragma once",
            '#include "op_common/op_host/util/op_arch_helper.h"',
            "using namespace Ops::Base;\nnamespace ops {",
            *self.header,
            f"struct {self.type}Base : OpDef {{\n{self.type}Base(const char* name) : OpDef(name)\n{{\n{in_base}\n}}",
            *self.base_members,
            "};\n}\n",
        ]
        source = [
            f'#include "{self.type}.h"\nnamespace ops {{\nclass {self.type} : public {self.type}Base {{\npublic:',
            f"explicit {self.type}(const char* name) : {self.type}Base(name)\n{{",
            f"{first_statements}\n{body}\n}}\nprivate:",
            *self.members,
            "};",
            *self.outside,
            f"OP_ADD({self.type});\n{extra}\n}}\n",
        ]
        return {f"{self.type}.h": "\n".join(header), f"{self.type}.cpp": "\n".join(source)}
