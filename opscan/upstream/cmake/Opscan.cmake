# Tells whether an operator registers a SoC, from one run of opscan per configure.
#
#   check_op_supported(OP_NAME OP_DIR SOC OUT_VAR)
#   check_op_supported(OP_NAME SOC OUT_VAR)          # reads the caller's OP_DIR
#
# OUT_VAR becomes TRUE or FALSE. If opscan cannot decide, the configure stops with its message.
#
#   OPSCAN_ROOT        the repository; default: CMAKE_SOURCE_DIR
#   OPSCAN_EXECUTABLE  default: the opscan that this file came with, else the one on the PATH
#   OPSCAN_ARGUMENTS   further arguments, such as -DNAME or --lenient
#   MODULE_EXT         if not empty, the answers come from that directory alone

include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.16)
  message(FATAL_ERROR "Opscan.cmake needs CMake 3.16 or later")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.16)

get_filename_component(_opscan_prefix "${CMAKE_CURRENT_LIST_DIR}/../../../../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY _opscan-prefix "${_opscan_prefix}")
unset(_opscan_prefix)

# Runs one command of opscan. Names travel in single quoted arguments, never in a list, so they stay text.
function(_opscan_run output command)
  if(NOT OPSCAN_EXECUTABLE)
    get_property(prefix GLOBAL PROPERTY _opscan-prefix)
    find_program(OPSCAN_EXECUTABLE opscan HINTS "${prefix}/bin" NO_CMAKE_FIND_ROOT_PATH)
  endif()
  if(NOT OPSCAN_EXECUTABLE)
    message(FATAL_ERROR "opscan was not found; install it, or set OPSCAN_EXECUTABLE")
  endif()
  set(results OUTPUT_VARIABLE printed ERROR_VARIABLE said RESULT_VARIABLE status ENCODING UTF8)
  if(command STREQUAL "cmake")
    execute_process(
      COMMAND ${OPSCAN_EXECUTABLE} cmake --answers ${OPSCAN_ARGUMENTS}
              "--root=${_opscan_root}" "--module-ext=${_opscan_extension}"
      ${results})
  else()
    execute_process(
      COMMAND ${OPSCAN_EXECUTABLE} check-op-supported ${OPSCAN_ARGUMENTS}
              "--root=${_opscan_root}" "--module-ext=${_opscan_extension}"
              -- "${_opscan_name}" "${_opscan_directory}" "${_opscan_soc}"
      ${results})
  endif()
  # A line that starts with a space is not wrapped, so that file:line stays in one piece.
  string(REPLACE "\n" "\n " said "${said}")
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${OPSCAN_EXECUTABLE} failed (${status}):\n ${said}")
  elseif(NOT said STREQUAL "")
    message(WARNING "opscan:\n ${said}")
  endif()
  set(${output} "${printed}" PARENT_SCOPE)
endfunction()

# Fills the global properties whose names begin with ${_opscan_scan}. They last for one configure.
function(_opscan_load)
  _opscan_run(answers cmake)
  set(script "${CMAKE_BINARY_DIR}/CMakeFiles/${_opscan_scan}.cmake")
  file(WRITE "${script}" "${answers}")
  include("${script}")
endfunction()

function(check_op_supported)
  if(ARGC EQUAL 4)
    set(_opscan_directory "${ARGV1}")
    set(_opscan_soc "${ARGV2}")
    set(_opscan_output "${ARGV3}")
  elseif(ARGC EQUAL 3)
    set(_opscan_directory "${OP_DIR}")
    set(_opscan_soc "${ARGV1}")
    set(_opscan_output "${ARGV2}")
  else()
    message(FATAL_ERROR "usage: check_op_supported(OP_NAME [OP_DIR] SOC OUT_VAR)")
  endif()
  set(_opscan_name "${ARGV0}")
  if(_opscan_directory STREQUAL "")
    message(FATAL_ERROR "check_op_supported(${_opscan_name}): OP_DIR is empty")
  endif()

  set(_opscan_root "${OPSCAN_ROOT}")
  if(_opscan_root STREQUAL "")
    set(_opscan_root "${CMAKE_SOURCE_DIR}")
  endif()
  get_filename_component(_opscan_root "${_opscan_root}" REALPATH BASE_DIR "${CMAKE_SOURCE_DIR}")
  get_filename_component(_opscan_directory "${_opscan_directory}" REALPATH BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  set(_opscan_extension "${MODULE_EXT}")
  set(below "")
  if(_opscan_extension STREQUAL "")
    file(RELATIVE_PATH below "${_opscan_root}" "${_opscan_directory}")
  else()
    get_filename_component(_opscan_extension "${_opscan_extension}" REALPATH BASE_DIR "${CMAKE_SOURCE_DIR}")
  endif()

  string(MD5 _opscan_scan "${_opscan_root}\n${_opscan_extension}\n${OPSCAN_ARGUMENTS}")
  set(_opscan_scan "opscan-${_opscan_scan}")
  get_property(is_loaded GLOBAL PROPERTY ${_opscan_scan}-socs SET)
  if(NOT is_loaded)
    _opscan_load()
  endif()

  get_property(known_socs GLOBAL PROPERTY ${_opscan_scan}-socs)
  get_property(not_searched GLOBAL PROPERTY ${_opscan_scan}-not-searched)
  string(REGEX REPLACE "/.*" "" top "${below}")
  if(NOT _opscan_soc IN_LIST known_socs OR top IN_LIST not_searched OR below MATCHES "(^|/)\\.")
    # Another spelling of a SoC, or a directory that the scan did not cover.
    _opscan_run(answer check-op-supported)
    string(STRIP "${answer}" answer)
  else()
    string(MD5 key "${_opscan_name}/${below}")
    # An unset property unsets its variable, which would uncover a cache entry of a plainer name.
    get_property(_opscan_problems GLOBAL PROPERTY ${_opscan_scan}-${key}-problems)
    get_property(_opscan_warnings GLOBAL PROPERTY ${_opscan_scan}-${key}-warnings)
    get_property(_opscan_socs GLOBAL PROPERTY ${_opscan_scan}-${key})
    if(NOT "${_opscan_problems}" STREQUAL "")
      message(FATAL_ERROR "opscan cannot tell which SoCs ${_opscan_name} registers:\n${_opscan_problems}")
    elseif(NOT "${_opscan_warnings}" STREQUAL "")
      message(WARNING "opscan:\n${_opscan_warnings}")
      set_property(GLOBAL PROPERTY ${_opscan_scan}-${key}-warnings "")
    endif()
    set(answer FALSE)
    if(_opscan_soc IN_LIST _opscan_socs)
      set(answer TRUE)
    endif()
  endif()
  set(${_opscan_output} ${answer} PARENT_SCOPE)
endfunction()

cmake_policy(POP)
