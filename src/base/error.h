#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace warpsweep {

// A bad command line, config or file. Exit status 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// No device can do what was asked. Exit status 3.
struct NoDeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A file could not be written. Exit status 3.
struct OutputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// An InputError whose message already says where in which file.
struct LocatedError : InputError {
  LocatedError(const std::string& where, const std::string& problem) : InputError(where + ": " + problem) {}
};

// Runs `action`, and gives any InputError from it the place `where`.
template <class Action>
auto located(const std::string& where, Action action) {
  try {
    return action();
  } catch (const LocatedError&) {
    throw;
  } catch (const InputError& error) {
    throw LocatedError(where, error.what());
  }
}

// Runs `action`, and turns a failed call of the system into an `Error`.
template <class Error>
auto reported_as(const auto& action) {
  try {
    return action();
  } catch (const std::system_error& error) {
    throw Error(error.what());
  }
}

}  // namespace warpsweep
