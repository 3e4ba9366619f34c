#pragma once

#include "commands/run/run.h"
#include "commands/tune/capture.h"
#include "commands/tune/tuning.h"
#include "constants/workshop.h"

namespace warpsweep {

constexpr std::int64_t default_runs = 3;

struct TuneRequest {
  CaptureRequest capture;
  RunRequest sweep;
  std::optional<constants::BuildRequest> source;
  double rtol = 0;                   // Between builds of the source.
  std::optional<std::int64_t> runs;  // Given, it also overrides the doubts about running the program again.
};

// Hears which step begins.
class Steps {
 public:
  Steps() = default;
  Steps(const Steps&) = delete;
  Steps& operator=(const Steps&) = delete;
  virtual ~Steps() = default;

  virtual Progress& begin(const std::string& step) = 0;  // It holds until the next step.
};

struct TuneOutcome {
  Tuning tuning;
  std::filesystem::path home;     // Of the files.
  bool has_failed = false;        // A kernel does not replay, or none was swept.
  std::exception_ptr stopped_by;  // What was known until then is in the tuning.
};

// Both throw InputError or OutputError before the program starts.
TuneOutcome capture_program(const CaptureRequest& request);
TuneOutcome tune(const TuneRequest& request, Steps& steps);

}  // namespace warpsweep
