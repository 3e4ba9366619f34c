#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

namespace warpsweep::capture {

// Keeps other threads and processes waiting. A crash frees it.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder) : file_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    while (flock(file_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() {
    flock(file_, LOCK_UN);  // A child that was forked meanwhile has the file open too.
    close(file_);
  }

 private:
  int file_;
};

}  // namespace warpsweep::capture
