# pip builds against the headers in NVIDIA's wheels, so it needs no toolkit.
find_path(WHEEL_HEADERS nvidia/cu13/include/cupti.h PATHS ${CMAKE_PREFIX_PATH} NO_DEFAULT_PATH NO_CACHE)
if(WHEEL_HEADERS)
  set(CUDAToolkit_FOUND ON)
  set(CUDAToolkit_VERSION 13.0)
  set(CUDAToolkit_INCLUDE_DIRS ${WHEEL_HEADERS}/nvidia/cu13/include)
endif()
