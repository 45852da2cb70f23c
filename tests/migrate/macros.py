"""Small tiling macros, one of each kind that builds have. Each leaves its choice in `picked`."""

_START = """
macro(add_all_modules_sources)
  cmake_parse_arguments(ARG "" "" "OPTYPE;{keywords};TILING_DIR" ${{ARGN}})
  list(FIND ASCEND_ALL_COMPUTE_UNIT ${{ASCEND_COMPUTE_UNIT}} row)
  list(GET SOC_TO_ARCH_VALUES ${{row}} arch)
  set(keys ${{ARG_COMPUTE_UNIT}})
  set(wanted ${{ASCEND_COMPUTE_UNIT}})
"""
_ARCHS_APART = """
  if(ARG_NPU_ARCH)
    set(keys ${ARG_NPU_ARCH})
    set(wanted ${arch})
  endif()
"""
_ARCHS_ANYWHERE = """
  if(ARG_NPU_ARCH)
    set(keys ${ARG_NPU_ARCH})
  endif()
  if(arch IN_LIST keys)
    set(wanted ${arch})
  endif()
"""
_FIRST_MATCH = """
  set(picked "")
  list(FIND keys "${wanted}" position)
  if(position GREATER -1)
    list(GET ARG_TILING_DIR ${position} picked)
  endif()
"""
_EVERY_MATCH = """
  set(picked "")
  set(position 0)
  foreach(key ${keys})
    if(key STREQUAL "${wanted}")
      list(GET ARG_TILING_DIR ${position} directory)
      list(APPEND picked ${directory})
    endif()
    math(EXPR position "${position} + 1")
  endforeach()
"""
_END = """
  foreach(directory ${picked})
    file(GLOB sources ${CMAKE_CURRENT_SOURCE_DIR}/op_host/${directory}/*_tiling*.cpp)
  endforeach()
endmacro()
"""

SOCS_ONLY = _START.format(keywords="COMPUTE_UNIT") + _EVERY_MATCH + _END
ARCHS_APART = _START.format(keywords="COMPUTE_UNIT;NPU_ARCH") + _ARCHS_APART + _FIRST_MATCH + _END
MIXED = _START.format(keywords="COMPUTE_UNIT;NPU_ARCH") + _ARCHS_ANYWHERE + _EVERY_MATCH + _END
ARCHS_AS_UNITS = _START.format(keywords="COMPUTE_UNIT") + _ARCHS_ANYWHERE + _EVERY_MATCH + _END
