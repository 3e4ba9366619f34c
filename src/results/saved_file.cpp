#include "results/saved_file.h"

#include <zlib.h>

#include <array>

#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace warpsweep {
namespace {

class UnzippingBuffer : public std::streambuf {
 public:
  explicit UnzippingBuffer(const std::filesystem::path& path)
      : name_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) throw LocatedError(name_, system_error_text());
  }

 protected:
  int_type underflow() override {
    throw_if_interrupted();
    const int count = gzread(file_.get(), chunk_.data(), chunk_.size());
    int failure = Z_OK;
    gzerror(file_.get(), &failure);
    if (failure == Z_ERRNO) throw LocatedError(name_, system_error_text());
    if (failure != Z_OK) throw LocatedError(name_, "the gzip file is damaged or cut short");
    // Only at the start: a crash can leave NUL bytes in a journal's last line.
    if (!eback()) refuse_wide_text(std::string_view(chunk_.data(), count).substr(0, 4), name_);
    setg(chunk_.data(), chunk_.data(), chunk_.data() + count);
    return count == 0 ? traits_type::eof() : traits_type::to_int_type(chunk_.front());
  }

 private:
  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::array<char, 65536> chunk_{};
};

}  // namespace

SavedFile::SavedFile(const std::filesystem::path& path)
    : buffer_(std::make_unique<UnzippingBuffer>(path)), text_(buffer_.get()) {
  text_.exceptions(std::ios::badbit);
}

}  // namespace warpsweep
