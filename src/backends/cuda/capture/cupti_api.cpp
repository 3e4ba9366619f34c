#include "backends/cuda/capture/cupti_api.h"

#include <boost/algorithm/string.hpp>
#include <stdexcept>

#include "backends/cuda/capture/driver.h"
#include "backends/cuda/capture_support.h"
#include "backends/cuda/cupti_library.h"

namespace warpsweep::cuda {
namespace {

SharedLibrary load_cupti() {
  const char* const named = std::getenv(cupti_folders_variable);
  std::vector<std::string> folders;
  if (named) boost::split(folders, named, boost::is_any_of(":"));
  int version = 0;
  driver().cuDriverGetVersion(&version);
  return open_cupti(version, {folders.begin(), folders.end()});
}

}  // namespace

const CuptiApi& cupti() {
  static const CuptiApi& loaded = *new CuptiApi{load_cupti()};
  return loaded;
}

void require(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    throw std::runtime_error("another profiler is at work in the program; turn it off");
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) throw std::runtime_error(cure_for_cupti_rights);
  const char* meaning = "an unknown error";
  cupti().cuptiGetResultString(result, &meaning);
  throw std::runtime_error(std::string("CUPTI reported ") + meaning);
}

}  // namespace warpsweep::cuda
