#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

namespace warpsweep {

// The descriptor on which a worker finds its socket.
constexpr int worker_socket = 3;

// A message on the socket is its length, then its bytes.
inline std::string framed(std::string_view message) {
  const std::uint64_t length = message.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length).append(message);
}

// Removes the first message from `received`, once it is whole.
inline std::optional<std::string> take_frame(std::string& received) {
  std::uint64_t length = 0;
  if (received.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, received.data(), sizeof length);
  if (received.size() - sizeof length < length) return std::nullopt;
  std::string message = received.substr(sizeof length, length);
  received.erase(0, sizeof length + length);
  return message;
}

}  // namespace warpsweep
