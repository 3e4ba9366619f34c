#pragma once

#include <array>
#include <stdexcept>
#include <string>

namespace warpsweep {

enum class Status { ok, skipped, compile_error, wrong_result, fault, timeout };
constexpr auto names_of(Status /*tag*/) {
  return std::array{"ok", "skipped", "compile_error", "wrong_result", "fault", "timeout"};
}

// Ends one variant, and becomes its row's status and message.
struct RowFailure : std::runtime_error {
  RowFailure(Status kind, const std::string& message) : std::runtime_error(message), status(kind) {}

  RowFailure led_by(const std::string& lead) const {
    RowFailure longer(status, lead + what());
    longer.is_passing = is_passing;
    return longer;
  }

  Status status;
  bool is_passing = false;  // It says nothing of the variant, so a resume tries that again.
};

// A process was killed, or lacked something that its successor may well have.
struct PassingFault : RowFailure {
  explicit PassingFault(const std::string& message, Status kind = Status::fault) : RowFailure(kind, message) {
    is_passing = true;
  }
};

}  // namespace warpsweep
