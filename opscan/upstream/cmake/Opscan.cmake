# Tells whether an operator registers a SoC, from one run of opscan per configure.
#
#   check_op_supported(OP_NAME OP_DIR SOC OUT_VAR)
#   check_op_supported(OP_NAME SOC OUT_VAR)          # reads the caller's OP_DIR
#
# OUT_VAR becomes TRUE or FALSE. If opscan cannot decide, the configure stops with its message.
#
#   OPSCAN_ROOT          the repository; default: CMAKE_SOURCE_DIR, or the directory above it with opscan.toml
#   OPSCAN_EXECUTABLE    default: the opscan that this file came with, else the one on the PATH
#   OPSCAN_ARGUMENTS     further arguments, such as -DNAME or --lenient
#   MODULE_EXT           means what it means to this build; `opscan info` shows that
#   ENABLE_EXPERIMENTAL  if set and off, the scan leaves out experimental/, as the build does

include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.16)
  message(FATAL_ERROR "Opscan.cmake needs CMake 3.16 or later")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.16)

get_filename_component(_opscan_prefix "${CMAKE_CURRENT_LIST_DIR}/../../../../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY _opscan-prefix "${_opscan_prefix}")
unset(_opscan_prefix)

# A build below the top of its repository shares the opscan.toml there.
function(_opscan_find_root output)
  if(NOT "${OPSCAN_ROOT}" STREQUAL "")
    get_filename_component(root "${OPSCAN_ROOT}" REALPATH BASE_DIR "${CMAKE_SOURCE_DIR}")
    set(${output} "${root}" PARENT_SCOPE)
    return()
  endif()
  set(root "${CMAKE_SOURCE_DIR}")
  while(NOT EXISTS "${root}/opscan.toml")
    get_filename_component(above "${root}" DIRECTORY)
    if(EXISTS "${root}/.git" OR above STREQUAL root)
      set(root "${CMAKE_SOURCE_DIR}")
      break()
    endif()
    set(root "${above}")
  endwhile()
  set(${output} "${root}" PARENT_SCOPE)
endfunction()

# Runs one command of opscan. Names travel in single quoted arguments, never in a list, so they stay text.
function(_opscan_run output command)
  if(NOT OPSCAN_EXECUTABLE)
    get_property(prefix GLOBAL PROPERTY _opscan-prefix)
    find_program(OPSCAN_EXECUTABLE opscan HINTS "${prefix}/bin" NO_CMAKE_FIND_ROOT_PATH)
  endif()
  if(NOT OPSCAN_EXECUTABLE)
    message(FATAL_ERROR "opscan was not found; install it, or set OPSCAN_EXECUTABLE")
  endif()
  _opscan_find_root(root)
  set(extension "")
  if(NOT "${MODULE_EXT}" STREQUAL "")
    get_filename_component(extension "${MODULE_EXT}" REALPATH BASE_DIR "${CMAKE_SOURCE_DIR}")
    _opscan_watch(GLOB_RECURSE "${extension}" "*_def.cpp")
  endif()
  set(results OUTPUT_VARIABLE printed ERROR_VARIABLE said RESULT_VARIABLE status ENCODING UTF8)
  if(command STREQUAL "cmake")
    set(trees "")
    if(DEFINED ENABLE_EXPERIMENTAL AND NOT ENABLE_EXPERIMENTAL)
      set(trees --built-in-only)
    endif()
    execute_process(
      COMMAND ${OPSCAN_EXECUTABLE} cmake --answers ${trees} ${OPSCAN_ARGUMENTS}
              "--root=${root}" "--build=${CMAKE_SOURCE_DIR}" "--module-ext=${extension}"
      ${results})
  else()
    execute_process(
      COMMAND ${OPSCAN_EXECUTABLE} check-op-supported ${OPSCAN_ARGUMENTS}
              "--root=${root}" "--module-ext=${extension}"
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

# Has the build configure again when a file that matches the pattern appears or goes.
function(_opscan_watch search directory pattern)
  # CMake copies the path unescaped into the script with which it checks, so such a path would never compare equal.
  if(NOT CMAKE_SCRIPT_MODE_FILE AND NOT "${directory}${pattern}" MATCHES "[;\"$\\]" AND NOT directory MATCHES "[][*?]")
    file(${search} files CONFIGURE_DEPENDS "${directory}/${pattern}")
  endif()
endfunction()

# Any .cpp, .cc or .cxx file of a host directory may register. One pattern for the three saves two searches.
function(_opscan_watch_host directory)
  _opscan_watch(GLOB_RECURSE "${directory}" "*.c[pcx]*")
endfunction()

# Fills the global properties whose names begin with ${_opscan_scan}. They last for one configure.
function(_opscan_load)
  _opscan_run(answers cmake)
  _opscan_find_root(root)
  _opscan_watch(GLOB "${root}" "opscan.toml")
  set(script "${CMAKE_BINARY_DIR}/CMakeFiles/opscan-answers.cmake")
  file(WRITE "${script}" "${answers}")
  include("${script}")
endfunction()

# The scan's answer for the name and an operator's directory; empty if it has none.
function(_opscan_look_up output place)
  set(question "${_opscan_name}/${place}")
  get_property(_opscan_problems GLOBAL PROPERTY "${_opscan_scan}-problems/${question}")
  get_property(_opscan_warnings GLOBAL PROPERTY "${_opscan_scan}-warnings/${question}")
  if(DEFINED _opscan_problems)
    message(FATAL_ERROR "opscan cannot tell which SoCs ${_opscan_name} registers:\n${_opscan_problems}")
  elseif(DEFINED _opscan_warnings)
    message(WARNING "opscan:\n${_opscan_warnings}")
    get_property(held GLOBAL PROPERTY "${_opscan_scan}-held/${question}")
    set_property(GLOBAL PROPERTY "${_opscan_scan}-socs/${question}" "${held}")
    set_property(GLOBAL PROPERTY "${_opscan_scan}-warnings/${question}")
  endif()
  get_property(_opscan_socs GLOBAL PROPERTY "${_opscan_scan}-socs/${question}")
  if(NOT DEFINED _opscan_socs)
    set(${output} "" PARENT_SCOPE)
  elseif(_opscan_soc IN_LIST _opscan_socs)
    set(${output} TRUE PARENT_SCOPE)
  else()
    set(${output} FALSE PARENT_SCOPE)
  endif()
endfunction()

# For a directory above or within an operator's. Empty if it holds a definition that the scan did not cover.
function(_opscan_look_below output)
  set(${output} "" PARENT_SCOPE)
  if("${_opscan_directory}${_opscan_name}" MATCHES "[][*?;]"
     OR (EXISTS "${_opscan_directory}" AND NOT IS_DIRECTORY "${_opscan_directory}"))
    return()
  endif()
  get_property(has_no_file GLOBAL PROPERTY "${_opscan_scan}-has-no-file/${_opscan_name}" SET)
  if(has_no_file)
    return()
  endif()
  file(GLOB_RECURSE files "${_opscan_directory}/${_opscan_name}_def.cpp")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  _opscan_watch(GLOB_RECURSE "${_opscan_directory}" "${_opscan_name}_def.cpp")
  set(united FALSE)
  foreach(file IN LISTS files)
    get_filename_component(file "${file}" REALPATH)
    string(REGEX REPLACE "/op_?host(/arch[0-9]+)?/[^/]*$" "" operator "${file}")
    _opscan_look_up(one "${operator}")
    if(one STREQUAL "")
      get_filename_component(host "${file}" DIRECTORY)
      _opscan_watch_host("${host}")
      return()
    elseif(one)
      set(united TRUE)
    endif()
  endforeach()
  set(${output} ${united} PARENT_SCOPE)
endfunction()

# Answers any question, and makes the scan if it is the first.
function(_opscan_ask output)
  if(_opscan_directory STREQUAL "")
    message(FATAL_ERROR "check_op_supported(${_opscan_name}): OP_DIR is empty")
  endif()
  get_filename_component(_opscan_directory "${_opscan_directory}" REALPATH BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  if(NOT _opscan_known)
    _opscan_load()
    get_property(_opscan_known GLOBAL PROPERTY "${_opscan_scan}-socs")
  endif()
  get_property(is_from_extensions GLOBAL PROPERTY "${_opscan_scan}-is-from-extensions" SET)

  if(NOT _opscan_soc IN_LIST _opscan_known)
    set(_opscan_answer "")
  elseif(NOT is_from_extensions)
    _opscan_look_up(_opscan_answer "${_opscan_directory}")
    if(_opscan_answer STREQUAL "")
      _opscan_look_below(_opscan_answer)
    endif()
  else()
    _opscan_look_up(_opscan_answer anywhere)
    if(NOT _opscan_answer)
      set(_opscan_answer FALSE)
    endif()
  endif()
  # What the scan did not cover: another spelling of a SoC, or a definition outside the root's operators.
  if(_opscan_answer STREQUAL "")
    get_property(is_told GLOBAL PROPERTY _opscan-told SET)
    if(NOT is_told)
      message(STATUS "opscan: the scan does not cover ${_opscan_directory} on ${_opscan_soc}. Each such question "
                     "starts opscan anew; if there are many, check OPSCAN_ROOT and ENABLE_EXPERIMENTAL")
      set_property(GLOBAL PROPERTY _opscan-told TRUE)
    endif()
    _opscan_run(_opscan_answer check-op-supported)
    string(STRIP "${_opscan_answer}" _opscan_answer)
  endif()
  set(${output} ${_opscan_answer} PARENT_SCOPE)
endfunction()

# Continues the look-up of check_op_supported, which has not found the SoC in ${_opscan_socs}.
function(_opscan_answer output _opscan_name _opscan_directory _opscan_soc)
  get_property(_opscan_known GLOBAL PROPERTY "${_opscan_scan}-socs")
  if(DEFINED _opscan_socs AND _opscan_soc IN_LIST _opscan_known)
    set(${output} FALSE PARENT_SCOPE)
  else()
    _opscan_ask(answer)
    set(${output} ${answer} PARENT_SCOPE)
  endif()
endfunction()

# CMake pays for every line of this function at each of hundreds of calls. So it holds only the look-up that most
# calls need: of a directory and a SoC that are spelled as in the scan. An answer with a message is held back.
function(check_op_supported)
  if(ARGC EQUAL 3)
    set(ARGV3 "${ARGV2}")
    set(ARGV2 "${ARGV1}")
    set(ARGV1 "${OP_DIR}")
  elseif(NOT ARGC EQUAL 4)
    message(FATAL_ERROR "usage: check_op_supported(OP_NAME [OP_DIR] SOC OUT_VAR)")
  endif()
  set(_opscan_scan "_opscan:${OPSCAN_ROOT}:${MODULE_EXT}:${OPSCAN_ARGUMENTS}")
  get_property(_opscan_socs GLOBAL PROPERTY "${_opscan_scan}-socs/${ARGV0}/${ARGV1}")
  if(ARGV2 IN_LIST _opscan_socs)
    set(${ARGV3} TRUE PARENT_SCOPE)
  else()
    _opscan_answer(_opscan_answer "${ARGV0}" "${ARGV1}" "${ARGV2}")
    set(${ARGV3} ${_opscan_answer} PARENT_SCOPE)
  endif()
endfunction()

cmake_policy(POP)
