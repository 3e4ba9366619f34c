# Not back ends, but what the Vulkan and OpenGL ones share.
add_module(backends/glsl backends_seam backends_spirv)
if(HAS_SHADER_LIBRARIES)
  if(WARPSWEEP_SANITIZE)  # glslang is built without type information.
    target_compile_options(backends_glsl PRIVATE -fno-sanitize=vptr)
  endif()
  add_module(backends/spirv backends_seam)
  target_include_directories(backends_spirv SYSTEM PUBLIC ${SHADER_INCLUDE_DIRS})
  target_link_libraries(backends_spirv PUBLIC -Wl,--start-group ${SHADER_LIBRARIES} -Wl,--end-group)
else()
  add_library(backends_spirv INTERFACE)
  set_property(TARGET backends_glsl PROPERTY SOURCES language.cpp shader_file.cpp)
endif()
