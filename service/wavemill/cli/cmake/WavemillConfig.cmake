# wavemill_add_shaders(<target> SOURCES <file or folder>...
#                      [OUTPUT_DIRECTORY <folder>] [EMBED <name>]
#                      [INCLUDE_DIRECTORIES <folder>...] [DEFINES <NAME[=VALUE]>...]
#                      [OPTIONS <option of wavemill run>...] [DEPENDS <file or target>...])
#
# Compiles the shaders, with one `wavemill run`, before <target> is built. If there is no such target, it makes one.

if(CMAKE_VERSION VERSION_LESS 3.22)
  set(Wavemill_FOUND FALSE)
  set(Wavemill_NOT_FOUND_MESSAGE "Wavemill needs CMake 3.22 or later")
  return()
endif()

# First the command that this file came with. It is installed both in the package and in PREFIX/share/cmake/Wavemill.
string(REGEX REPLACE "/(share/cmake/Wavemill|lib[^/]*/[^/]+/[^/]+/wavemill/cli/cmake)$" "/bin"
  _wavemill_bin "${CMAKE_CURRENT_LIST_DIR}")
find_program(WAVEMILL_EXECUTABLE wavemill PATHS "${_wavemill_bin}" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
find_program(WAVEMILL_EXECUTABLE wavemill NO_CMAKE_FIND_ROOT_PATH)
unset(_wavemill_bin)
if(NOT WAVEMILL_EXECUTABLE)
  set(Wavemill_FOUND FALSE)
  set(Wavemill_NOT_FOUND_MESSAGE "the command wavemill is not on PATH; name it in WAVEMILL_EXECUTABLE")
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

function(wavemill_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIRECTORY;EMBED" "SOURCES;INCLUDE_DIRECTORIES;DEFINES;OPTIONS;DEPENDS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "wavemill_add_shaders(${target}) does not know the arguments ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_SOURCES)
    message(FATAL_ERROR "wavemill_add_shaders(${target}) needs SOURCES")
  elseif(DEFINED arg_EMBED AND NOT TARGET ${target})
    message(FATAL_ERROR "wavemill_add_shaders(${target}) needs that target to exist, to EMBED the shaders in it")
  endif()

  # Each call has a name of its own, which is also its project in the store.
  get_property(calls GLOBAL PROPERTY "WAVEMILL_CALLS_${target}")
  set_property(GLOBAL APPEND PROPERTY "WAVEMILL_CALLS_${target}" call)
  list(LENGTH calls count)
  set(name "${target}")
  if(count GREATER 0)
    math(EXPR count "${count} + 1")
    string(APPEND name "-${count}")
  endif()

  # The command runs in a folder with no shaders, so that its messages have whole paths, which open from anywhere.
  set(work "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.wavemill")
  file(MAKE_DIRECTORY "${work}")
  set(stamp "${work}/stamp")
  set(output "${name}-shaders")
  get_property(has_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_configurations)
    string(APPEND stamp "-$<CONFIG>")
    string(APPEND output "/$<CONFIG>")
  endif()
  if(DEFINED arg_OUTPUT_DIRECTORY)
    set(output "${arg_OUTPUT_DIRECTORY}")
  endif()
  cmake_path(ABSOLUTE_PATH output BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)

  set(arguments "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND arguments "${source}")
  endforeach()
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    if(NOT folder MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    endif()
    _wavemill_add_flag(arguments -I "${folder}")
  endforeach()
  foreach(define IN LISTS arg_DEFINES)
    _wavemill_add_flag(arguments -D "${define}")
  endforeach()
  set(embedded "")
  if(DEFINED arg_EMBED)
    list(APPEND arguments --embed c --embed-name "${arg_EMBED}")
    set(embedded "${output}/${arg_EMBED}.c" "${output}/${arg_EMBED}.h")
  endif()

  # Which modules there are is known only after the run, so a stamp stands for them.
  add_custom_command(
    OUTPUT "${stamp}"
    BYPRODUCTS ${embedded}
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${output}"  # The target's own include folders have it, with EMBED.
    COMMAND "${WAVEMILL_EXECUTABLE}" run --quiet --project "${name}" -o "${output}"
            --depfile "${stamp}.d" --depfile-target "${stamp}" ${arguments} ${arg_OPTIONS}
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS "${WAVEMILL_EXECUTABLE}" ${arg_DEPENDS}
    DEPFILE "${stamp}.d"
    WORKING_DIRECTORY "${work}"
    COMMENT "Compiling the shaders of ${target}"
    VERBATIM COMMAND_EXPAND_LISTS)
  if(TARGET ${target})
    add_custom_target(${name}-wavemill DEPENDS "${stamp}")
    add_dependencies(${target} ${name}-wavemill)
  else()
    add_custom_target(${target} ALL DEPENDS "${stamp}")
  endif()
  set_property(TARGET ${target} PROPERTY WAVEMILL_OUTPUT_DIRECTORY "${output}")

  if(DEFINED arg_EMBED)
    target_sources(${target} PRIVATE ${embedded})
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${output}>")
    if(NOT CMAKE_C_COMPILER_LOADED)
      foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES ITEMS "${CMAKE_BUILD_TYPE}")
        string(REPLACE "$<CONFIG>" "${configuration}" file "${output}/${arg_EMBED}.c")
        set_source_files_properties("${file}" TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
      endforeach()
    endif()
  endif()
endfunction()

# A generator expression may give several values, or none.
function(_wavemill_add_flag list flag value)
  if(value MATCHES "^\\$<")
    list(APPEND ${list} "$<$<BOOL:${value}>:${flag}$<JOIN:${value},$<SEMICOLON>${flag}>>")
  else()
    list(APPEND ${list} "${flag}${value}")
  endif()
  set(${list} "${${list}}" PARENT_SCOPE)
endfunction()

cmake_policy(POP)
