"""Random definitions with inputs, outputs, attributes and configs, within the forms of `Generator`."""

from tests.support.generator import Generator, Place

TYPES = ["DT_FLOAT", "DT_FLOAT16", "DT_BF16", "DT_INT8", "DT_INT32", "DT_INT64", "DT_BOOL"]
FORMATS = ["FORMAT_ND", "FORMAT_NCHW", "FORMAT_FRACTAL_NZ"]
INPUTS = ["x", "w", "alpha"]
OUTPUTS = ["y", "x"]
FLAGS = ["DynamicFormatFlag", "DynamicRankSupportFlag", "NeedCheckSupportFlag"]
ATTRIBUTE_VALUES = [
    "Bool()",
    "Bool(true)",
    "Int(-3)",
    "Int(2 * 8 + 1)",
    "Int(INT64_MAX)",
    "Int(ge::DT_BF16)",
    "Float(1e-5)",
    "Float(1.0f / 3)",
    "Float(-2)",
    'String("none")',
    "ListInt({1, 2, 3})",
    "ListFloat({0.5, 1.5f})",
    "ListBool({true})",
    "ListListInt({{1, 2}, {3}})",
]


class SignatureGenerator(Generator):
    def __init__(self, seed):
        super().__init__(seed)
        self.column_length = self.random.randint(1, 3)

    def literal(self):
        """There are few SoCs, so that later registrations often replace earlier ones."""
        return self.pick('"ascend910b"', '"ascend950"', '"ascend310b"')

    def soc(self, place):
        return self.pick(self.literal, self.literal, lambda: Generator.soc(self, place))

    def vector(self, enum, values):
        """An expression for a vector of these enumerators."""
        vector = f"std::vector<ge::{enum}>"
        spelled = [self.pick(f"ge::{value}", f"ge::{value}", f"ge::{enum}::{value}") for value in values]
        braces = "{" + ", ".join(spelled) + "}"
        appends = " ".join(f"made.push_back({value});" for value in spelled)
        forms = [
            braces,
            braces,
            f"{vector}{braces}",
            lambda: self.declare("k", f"static const {vector} @ = {braces};"),
            lambda: self.declare("k", f"static {vector} @({braces});"),
            lambda: self.declare("LIST", f"#define @ {braces}"),
            lambda: self.declare("Make", f"inline {vector} @() {{ {vector} made; {appends} return made; }}") + "()",
            lambda: self.declare("k", f"const std::map<int, {vector}> @ = {{{{7, {braces}}}}};") + ".at(7)",
        ]
        if len(set(values)) == 1:
            forms += [f"{vector}({len(values)}, {spelled[0]})"] * 4
        return self.pick(*forms)

    def column(self, enum, choices):
        is_misaligned = self.random.random() < 0.02
        values = self.random.choices(choices, k=self.column_length + is_misaligned)
        return f"{enum}({self.vector(enum, values)})"

    def listed(self, enum, choices):
        return f"{enum}List({self.vector(enum, self.random.choices(choices, k=self.random.randint(1, 2)))})"

    def parameter_call(self):
        target = f'"{self.random.choice(INPUTS)}"'
        return self.pick(
            lambda: self.column("DataType", TYPES),
            lambda: self.column("DataType", TYPES) + "." + self.column("Format", FORMATS),
            lambda: self.listed("DataType", TYPES),
            lambda: self.listed("DataType", TYPES) + "." + self.listed("Format", FORMATS),
            f"ParamType({self.pick('REQUIRED', 'OPTIONAL', 'DYNAMIC', 'Option::VIRTUAL')})",
            f"Follow({target}{self.pick('', '', ', FollowType::DTYPE', ', FollowType::FORMAT')})",
            self.pick("Scalar()", "ScalarList()") + self.pick("", f".To({target})", ".To(ge::DT_INT64)"),
            self.pick("ValueDepend(OPTIONAL)", "AutoContiguous()"),
        )

    def describe_parameter(self, owner):
        """`owner` ends in `.` or `->`."""
        parameter = owner + self.pick(
            f'Input("{self.random.choice(INPUTS)}")',
            f'Input("{self.random.choice(INPUTS)}")',
            f'Output("{self.random.choice(OUTPUTS)}")',
        )
        calls = ".".join(self.parameter_call() for _ in range(self.random.randint(1, 2)))
        name = self.name("parameter")
        return self.pick(
            f"{parameter}.{calls};",
            f"{parameter}.{calls};",
            f"{{ auto& {name} = {parameter}; {name}.{calls}; }}",
            f"{{ OpParamDef* {name} = &{parameter}; {name}->{calls}; }}",
            f"{{ auto {name} = {parameter}; {name}.{calls}; }}",  # It changes only a copy.
            f"[](OpParamDef& {name}) {{ {name}.{calls}; }}({parameter});",
            lambda: self.declare("Set", f"static void @(OpParamDef& {name}) {{ {name}.{calls}; }}") + f"({parameter});",
        )

    def describe_attribute(self):
        presence = self.pick("", ".AttrType(OPTIONAL)", ".AttrType(OPTIONAL)", ".AttrType(REQUIRED)")
        return f'this->Attr("{self.pick("axis", "mode")}"){presence}.{self.random.choice(ATTRIBUTE_VALUES)};'

    def change_config(self, config, place):
        return self.pick(
            lambda: self.describe_parameter(f"{config}."),
            lambda: self.describe_parameter(f"{config}."),
            lambda: f"{config}.{self.random.choice(FLAGS)}({self.truth(place)});",
            lambda: f'{config}.ExtendCfgInfo("opFile.value", {self.soc(place)});',
        )

    def config_function(self):
        change = self.change_config("made", Place([]))
        return self.declare("Make", f"static OpAICoreConfig @() {{ OpAICoreConfig made; {change} return made; }}")

    def registration(self, place):
        if place.in_class and self.random.random() < 0.4:
            return self.pick(self.describe_attribute, lambda: self.describe_parameter(self.pick("this->", "")))
        config = self.name("config")
        core = self.random.choice(place.cores)
        initial = self.pick("", "", '("ascend950")', lambda: f" = {self.config_function()}()")
        statements = [f"OpAICoreConfig {config}{initial};"]
        for _ in range(self.random.randint(1, 2)):
            statements += [self.change_config(config, place) for _ in range(self.random.randint(0, 2))]
            statements.append(
                self.pick(
                    lambda: f"{core}.AddConfig({self.soc(place)}, {config});",
                    lambda: f"{core}.AddConfig({self.soc(place)});",
                    lambda: f"opbase::ArchConfigHelper::AddConfigByArch({core}, {self.arch()}, {config});",
                    lambda: (
                        f"{{ auto copy = {config}; {self.change_config('copy', place)} "
                        f"{core}.AddConfig({self.soc(place)}, copy); }}"
                    ),
                )
            )
        statements.append(self.change_config(config, place))  # It comes too late to count.
        return "{ " + " ".join(statements) + " }"

    def first_statements(self):
        statements = [f'this->Input("{name}").{self.parameter_call()};' for name in INPUTS]
        statements.append(f'this->Output("y").{self.parameter_call()};')
        return "\n".join([*statements, self.describe_attribute(), 'this->AICore().AddConfig("kirinx90");'])

    def config_at_file_scope(self):
        return self.config_function()
