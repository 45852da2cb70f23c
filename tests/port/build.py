"""A small build. A configure prints what each operator gets."""

OPTIONS = "scripts/kernel/binary_config/ascendc_config.json"
SOCS = ["ascend910b", "ascend910_93", "ascend950", "ascend350"]

_TOP = f"""cmake_minimum_required(VERSION 3.16)
project(demo NONE)
set(ASCEND_ALL_COMPUTE_UNIT {" ".join(SOCS)})
include(cmake/func.cmake)
add_library(tiling INTERFACE)
file(GLOB operators ${{CMAKE_SOURCE_DIR}}/math/*/CMakeLists.txt)
foreach(file ${{operators}})
  get_filename_component(directory ${{file}} DIRECTORY)
  add_subdirectory(${{directory}})
endforeach()
"""
_MACROS = """
function(add_modules_sources)
  cmake_parse_arguments(ARG "" "" "COMPUTE_UNIT;TILING_DIR" ${ARGN})
  set(wanted ${ASCEND_COMPUTE_UNIT})
  # alias
  list(FIND ARG_COMPUTE_UNIT ${wanted} position)
  if(position GREATER -1)
    list(GET ARG_TILING_DIR ${position} picked)
    file(GLOB sources ${CMAKE_CURRENT_SOURCE_DIR}/op_host/${picked}/*_tiling*.cpp)
    target_sources(tiling INTERFACE ${sources})
    message(STATUS "gets ${CMAKE_CURRENT_SOURCE_DIR} ${sources}")
  endif()
endfunction()

function(add_kernel_sources)
  cmake_parse_arguments(ARG "" "KERNEL_SRC;AUTO_SYNC" "COMPUTE_UNITS;OPTIONS" ${ARGN})
  if(ARG_COMPUTE_UNITS AND NOT ASCEND_COMPUTE_UNIT IN_LIST ARG_COMPUTE_UNITS)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY kernels ${ARG_KERNEL_SRC} ${ARG_OPTIONS})
  message(STATUS "gets ${CMAKE_CURRENT_SOURCE_DIR} ${ARG_KERNEL_SRC} ${ARG_AUTO_SYNC} ${ARG_OPTIONS}")
endfunction()
"""


def write_build(tree):
    tree.write("CMakeLists.txt", _TOP)
    tree.write("cmake/func.cmake", _MACROS)
