# Not a back end, but what the Vulkan and OpenGL ones share.
add_module(backends/glsl backends_seam)
if(HAS_SHADER_LIBRARIES)
  target_include_directories(backends_glsl SYSTEM PUBLIC ${SHADER_INCLUDE_DIRS})
  target_link_libraries(backends_glsl PRIVATE -Wl,--start-group ${SHADER_LIBRARIES} -Wl,--end-group)
else()
  set_property(TARGET backends_glsl PROPERTY SOURCES language.cpp)
endif()
