#pragma once

#include <fcntl.h>
#include <sys/file.h>

#include <cstdlib>
#include <string>

inline std::string setting(const std::string& name, const char* otherwise = "") {
  const char* const value = std::getenv(("FAKE_" + name).c_str());
  return value ? value : otherwise;
}

// In exclusive mode, FAKE_LOCK names a file whose lock stands for the card. A process holds it until it ends.
inline bool claim_card() {
  static const int lock = open(setting("LOCK").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  return lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0;
}
