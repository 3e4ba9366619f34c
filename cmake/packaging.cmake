# Installation, the wheel's files, and CPack's .deb and tarball. Studies, kernels and the plotting code are inside the program.
include(GNUInstallDirs)

if(WARPSWEEP_WHOLE AND NOT (HAS_SHADER_LIBRARIES AND TARGET warpsweep_cuda))
  message(FATAL_ERROR "A release needs the shader libraries, and the CUDA Toolkit 12.5 or later with CUPTI.")
endif()

if(SKBUILD)
  # A wheel holds the program, and those of its libraries that not every Linux has.
  set_target_properties(warpsweep PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/warpsweep")
  install(TARGETS warpsweep RUNTIME_DEPENDENCIES PRE_INCLUDE_REGEXES "fmt|OpenCL|SPIRV|spirv|glslang" PRE_EXCLUDE_REGEXES "."
          RUNTIME DESTINATION bin LIBRARY DESTINATION lib/warpsweep)
  if(WARPSWEEP_NOTICES)
    install(DIRECTORY ${WARPSWEEP_NOTICES}/ DESTINATION notices)
  endif()
  return()
endif()

if(WARPSWEEP_CUDA AND CUDAToolkit_FOUND)
  # NVRTC and CUPTI are looked for in the toolkit of this build, then where another machine is likely to have one.
  set(toolkit_folders
      ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_LIBRARY_DIR}/../extras/CUPTI/lib64
      /usr/local/cuda-${CUDAToolkit_VERSION_MAJOR}/lib64 /usr/local/cuda/lib64 /usr/local/cuda/lib /opt/cuda/lib64)
  set_target_properties(warpsweep PROPERTIES INSTALL_RPATH "${toolkit_folders}" BUILD_WITH_INSTALL_RPATH ON)
endif()

set(man_page ${PROJECT_BINARY_DIR}/warpsweep.1)
set(completion ${PROJECT_BINARY_DIR}/warpsweep.bash)
set(generators ${PROJECT_SOURCE_DIR}/cmake/from_help)
add_custom_command(
  TARGET warpsweep POST_BUILD
  COMMAND bash ${generators}/generate.sh $<TARGET_FILE:warpsweep> ${man_page} ${completion}
  BYPRODUCTS ${man_page} ${man_page}.gz ${completion}
  VERBATIM)
file(GLOB generator_files ${generators}/*)
set_property(TARGET warpsweep APPEND PROPERTY LINK_DEPENDS ${generator_files})

install(TARGETS warpsweep)
install(FILES ${man_page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME warpsweep)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md
              ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/configs ${PROJECT_SOURCE_DIR}/kernels
        DESTINATION ${CMAKE_INSTALL_DATADIR}/warpsweep)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/results/reference DESTINATION ${CMAKE_INSTALL_DATADIR}/warpsweep OPTIONAL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR "The warpsweep authors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR} <warpsweep@example.invalid>")
set(CPACK_PACKAGE_DESCRIPTION "Finds the fastest work-group size and memory type for a GPU kernel or shader,
and says why.")
set(CPACK_PACKAGE_FILE_NAME warpsweep-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Not dependencies: a vendor's driver may come from outside the package manager, and only `plot` needs Python.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, python3-matplotlib (>= 3.6), python3-pandas")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, clang-19, libegl1, libvulkan1, oclgrind")
include(CPack)
