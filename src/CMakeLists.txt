# These loop over data, rows or variants, or run within a user's launches. The others compile a third sooner at -O1.
set(hot_modules analysis base capture counting judge plan ptx results sass study_expression study_resolve worker)

# One library per folder. Each compiles as one unit, because the libraries' headers dominate build and lint time.
function(add_module folder)
  string(REPLACE "/" "_" name ${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  if(NOT sources)
    add_library(${name} INTERFACE)
    return()
  endif()
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PUBLIC ${ARGN})
  if(NOT name IN_LIST hot_modules)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  if(NOT name STREQUAL "capture")  # It goes into shared libraries, and so has other flags.
    target_precompile_headers(${name} REUSE_FROM library_headers)
  endif()
endfunction()

add_precompiled_headers(library_headers)

# A library that is loaded into users' programs. It shows them none of its symbols, and needs none of their libraries.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ HAS_STATIC_LIBSTDCXX)
function(add_capture_library folder)
  cmake_path(GET folder PARENT_PATH backend)
  cmake_path(GET backend FILENAME backend)
  set(name warpsweep_${backend})
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  add_library(${name} MODULE ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 CXX_VISIBILITY_PRESET hidden
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE ${ARGN} $<$<BOOL:${HAS_STATIC_LIBSTDCXX}>:-static-libstdc++>
                                        -Wl,--exclude-libs,ALL -Wl,-z,nodelete)
  if(WARPSWEEP_SANITIZE)  # It would load only into programs that are sanitized themselves.
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
  endif()
  install(TARGETS ${name} DESTINATION lib/warpsweep)
  add_dependencies(backends ${name})
endfunction()

file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/configs/* ${PROJECT_SOURCE_DIR}/data/* ${PROJECT_SOURCE_DIR}/kernels/*
     ${PROJECT_SOURCE_DIR}/scripts/draw_report.py ${PROJECT_SOURCE_DIR}/scripts/warpsweep/*.py
     ${PROJECT_SOURCE_DIR}/scripts/warpsweep/*.css ${PROJECT_SOURCE_DIR}/scripts/triton_hook/*.py)
list(TRANSFORM embedded_files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(
  OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded_files}" -DOUTPUT=embedded_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMENT "Embedding the built-in studies, kernels and tables"
  VERBATIM)
add_library(embedded STATIC embedded_files.cpp)
target_include_directories(embedded PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

# Each module names those below it, so includes run one way.
add_module(base embedded fmt::fmt Boost::headers nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(base PRIVATE WARPSWEEP_VERSION="${PROJECT_VERSION}")
add_module(analysis base)
add_module(occupancy base)
add_module(textures)
add_module(judge base)
add_module(plan base judge textures)
add_module(counting base)
add_module(sass counting plan)
add_module(ptx sass)
add_module(capture textures nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_target_properties(capture PROPERTIES POSITION_INDEPENDENT_CODE ON)
# GCC's own library, which names the line of a launch. Not every system has it.
find_file(BACKTRACE_HEADER backtrace-supported.h HINTS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
find_library(BACKTRACE_LIBRARY libbacktrace.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
if(BACKTRACE_HEADER AND BACKTRACE_LIBRARY)
  cmake_path(REPLACE_FILENAME BACKTRACE_HEADER backtrace.h OUTPUT_VARIABLE header)
  target_compile_definitions(capture PRIVATE WARPSWEEP_BACKTRACE_HEADER="${header}")
  target_link_libraries(capture PRIVATE ${BACKTRACE_LIBRARY})
endif()

add_module(backends/seam capture occupancy plan ${CMAKE_DL_LIBS})
add_module(backends)
file(GLOB backend_lists CONFIGURE_DEPENDS backends/*/CMakeLists.txt)
foreach(list IN LISTS backend_lists)
  cmake_path(GET list PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_subdirectory(${folder})
  target_link_libraries(backends PUBLIC backends_${name})
endforeach()

add_module(study/expression base)
add_module(c_code backends_seam study_expression)
add_module(traits c_code ptx)
add_module(study/source backends)
add_module(study/model study_expression study_source)
add_module(study/lint study_model)
add_module(study/config study_lint)
add_module(study/resolve study_model)
add_module(study/t1 study_config)
add_module(study study_resolve study_t1)

add_module(results analysis plan ZLIB::ZLIB)
add_module(report results study)
add_module(process backends)
add_module(worker process)
add_module(whole_program process)
add_module(sweep results study)
add_module(explain ptx sweep)
add_module(constants c_code sweep whole_program)
add_module(triton base capture)

add_module(commands/inspect c_code process sweep)
add_module(commands/init commands_inspect)
add_module(commands/probe explain process)
add_module(commands/plot commands_probe)
add_module(commands/run explain whole_program)
add_module(commands/tune commands_inspect commands_run constants report traits triton)
add_module(cli commands_init commands_plot commands_tune CLI11::CLI11)
add_executable(warpsweep main.cpp)
target_link_libraries(warpsweep PRIVATE cli worker)
target_link_options(warpsweep PRIVATE -Wl,--build-id)  # The caches tell builds apart by it.
set_target_properties(warpsweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
include(${PROJECT_SOURCE_DIR}/cmake/packaging.cmake)
