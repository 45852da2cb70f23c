"""Short ways to write the calls that describe parameters."""


def types(names):
    """`types("FLOAT BF16")` is `{ge::DT_FLOAT, ge::DT_BF16}`."""
    return "{" + ", ".join(f"ge::DT_{name}" for name in names.split()) + "}"


def parameter(direction, name, dtypes, more="", owner="this->"):
    """One line that gives an input or an output a column of types."""
    return f'{owner}{direction}("{name}").DataType({types(dtypes)}){more};\n'


def listed(name, dtypes):
    """One line that gives an input a list of types."""
    return f'this->Input("{name}").DataTypeList({types(dtypes)});\n'


# It takes bfloat16 on ascend910b and ascend950, but not on ascend310p.
NORM = (
    parameter("Input", "x", "FLOAT16 BF16")
    + parameter("Input", "gamma", "FLOAT16 FLOAT", ".ParamType(OPTIONAL)")
    + parameter("Output", "y", "FLOAT16 BF16")
    + 'this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-6f);\n'
    + 'this->AICore().AddConfig("ascend910b").AddConfig("ascend950");\n'
    + "OpAICoreConfig small;\n"
    + parameter("Input", "x", "FLOAT16", ".Format({ge::FORMAT_FRACTAL_NZ})", owner="small.")
    + parameter("Input", "gamma", "FLOAT16", ".ParamType(OPTIONAL)", owner="small.")
    + parameter("Output", "y", "FLOAT16", owner="small.")
    + 'small.ExtendCfgInfo("opFile.value", "norm_small");\n'
    + 'this->AICore().AddConfig("ascend310p", small);\n'
)
