#pragma once

#include <future>
#include <variant>

#include "counting/code.h"
#include "explain/evidence.h"
#include "plan/job.h"
#include "ptx/listing.h"
#include "sweep/session.h"

namespace warpsweep {

// A program whose kernels write findings. PTX has yet to be assembled, and machine code is ready.
struct InstrumentedCopy {
  std::string key;
  std::variant<Program, std::shared_ptr<const CompiledProgram>> program;

  void prefetch(Compiler& compiler) const;
  std::shared_ptr<const CompiledProgram> compiled(Compiler& compiler) const;
};

// A job's code, read once for all the rows that share it, and its instrumented copies.
struct Instrumented {
  Basis basis = Basis::ptx;
  counting::Code code;
  InstrumentedCopy counting;
  InstrumentedCopy stamping;
  std::shared_ptr<const ptx::Listing> listing;  // Null where machine code was read.
};

bool can_be_instrumented(const Job& job, const DeviceInfo& device);

// Reads code on other threads, since a disassembler takes most of a second to start.
class Instrumenter {
 public:
  explicit Instrumenter(const DeviceInfo& device) : device_(device) {}

  // A compiler that is given gets the counting copy as soon as there is one, from another thread.
  void start(const Job& job, Compiler* compiler = nullptr) { entry(job, compiler); }
  std::shared_ptr<const Instrumented> get(const Job& job);  // Throws RowFailure.
  void forget(const Job& job);

 private:
  using Pending = std::shared_future<std::shared_ptr<const Instrumented>>;
  Pending& entry(const Job& job, Compiler* compiler = nullptr);

  const DeviceInfo& device_;
  std::map<std::string, Pending> entries_;
};

}  // namespace warpsweep
