add_executable(test_driver main.cpp)
target_compile_options(test_driver PRIVATE -O0)
target_link_libraries(test_driver PRIVATE analysis study)
set_target_properties(test_driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
