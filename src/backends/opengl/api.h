#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <cstdint>
#include <string>

#include "backends/seam/shared_library.h"

namespace warpsweep::opengl {

// OpenGL's functions come from EGL.
struct Procedures {
  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }
  static void* address_of(const char* name);
};

struct Api {
  Procedures library;
  WARPSWEEP_IMPORT(glActiveTexture);
  WARPSWEEP_IMPORT(glBindBuffer);
  WARPSWEEP_IMPORT(glBindBufferRange);
  WARPSWEEP_IMPORT(glBindImageTexture);
  WARPSWEEP_IMPORT(glBindSampler);
  WARPSWEEP_IMPORT(glBindTexture);
  WARPSWEEP_IMPORT(glBufferStorage);
  WARPSWEEP_IMPORT(glCopyBufferSubData);
  WARPSWEEP_IMPORT(glCreateShaderProgramv);
  WARPSWEEP_IMPORT(glDeleteBuffers);
  WARPSWEEP_IMPORT(glDeleteProgram);
  WARPSWEEP_IMPORT(glDeleteTextures);
  WARPSWEEP_IMPORT(glDispatchCompute);
  WARPSWEEP_IMPORT(glFinish);
  WARPSWEEP_IMPORT(glGenBuffers);
  WARPSWEEP_IMPORT(glGenQueries);
  WARPSWEEP_IMPORT(glGenSamplers);
  WARPSWEEP_IMPORT(glGenTextures);
  WARPSWEEP_IMPORT(glGetError);
  WARPSWEEP_IMPORT(glGetGraphicsResetStatusARB);
  WARPSWEEP_IMPORT(glGetInteger64i_v);
  WARPSWEEP_IMPORT(glGetInteger64v);
  WARPSWEEP_IMPORT(glGetProgramInfoLog);
  WARPSWEEP_IMPORT(glGetProgramiv);
  WARPSWEEP_IMPORT(glGetQueryObjecti64v);
  WARPSWEEP_IMPORT(glGetString);
  WARPSWEEP_IMPORT(glGetStringi);
  WARPSWEEP_IMPORT(glGetTexImage);
  WARPSWEEP_IMPORT(glMapBufferRange);
  WARPSWEEP_IMPORT(glMemoryBarrier);
  WARPSWEEP_IMPORT(glPixelStorei);
  WARPSWEEP_IMPORT(glQueryCounter);
  WARPSWEEP_IMPORT(glSamplerParameteri);
  WARPSWEEP_IMPORT(glTexParameteri);
  WARPSWEEP_IMPORT(glTexStorage1D);
  WARPSWEEP_IMPORT(glTexStorage2D);
  WARPSWEEP_IMPORT(glTexStorage3D);
  WARPSWEEP_IMPORT(glTexSubImage1D);
  WARPSWEEP_IMPORT(glTexSubImage2D);
  WARPSWEEP_IMPORT(glTexSubImage3D);
  WARPSWEEP_IMPORT(glUseProgram);
};

const Api& gl();

// These throw NoDeviceError. A context has no window, and lasts as long as the process.
std::int64_t count_devices();
void enter_context(std::int64_t device);

bool has_extension(const std::string& name);
std::string text_of(GLenum name);
std::int64_t number_of(GLenum name);

// Throws OutOfMemory, or else a `fault`, if any call has failed since the last check.
void check(const char* action);

}  // namespace warpsweep::opengl
