"""Replacements for the four text searches of CANN's own scripts.

Their quirks live here and nowhere else.

check_op_supported   support, cmake/Opscan.cmake
gen_ci_cmd.py        names, ci_commands, running
gen_ops_soc.py       groups
local_check.sh       names, stages
"""
