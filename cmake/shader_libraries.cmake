# Finds what the Vulkan and OpenGL back ends are built from. Their loaders are opened at run time.
# glslang's own CMake package is not used: it ends the configuration where its programs are not installed.
set(lacking "")
foreach(header glslang/Public/ResourceLimits.h spirv-tools/libspirv.hpp spirv_cross/spirv_glsl.hpp
               vulkan/vulkan_core.h EGL/egl.h GL/glcorearb.h)
  string(MAKE_C_IDENTIFIER FOLDER_OF_${header} found)
  find_path(${found} ${header})
  list(APPEND SHADER_INCLUDE_DIRS ${${found}})
  if(NOT ${found})
    list(APPEND lacking ${header})
  endif()
endforeach()

set(only_in_some_releases MachineIndependent GenericCodeGen OGLCompiler OSDependent)
foreach(library glslang SPIRV glslang-default-resource-limits ${only_in_some_releases} SPIRV-Tools-opt SPIRV-Tools
                spirv-cross-glsl spirv-cross-core)
  find_library(LIBRARY_${library} NAMES lib${library}.a ${library})
  if(LIBRARY_${library})
    list(APPEND SHADER_LIBRARIES ${LIBRARY_${library}})
  elseif(NOT library IN_LIST only_in_some_releases)
    list(APPEND lacking lib${library})
  endif()
endforeach()

if(WARPSWEEP_SHADERS AND NOT lacking)
  set(HAS_SHADER_LIBRARIES ON)
elseif(WARPSWEEP_SHADERS)
  list(JOIN lacking ", " lacking)
  message(NOTICE "Building without the Vulkan and OpenGL back ends, for want of ${lacking}. "
                 "They need glslang 11.13 or later, which Ubuntu 22.04 lacks; the wheel has them.")
endif()
