#pragma once

#include "worker/guarded_buffer.h"
#include "worker/overlap.h"

namespace warpsweep {

// The values of one compared buffer after a run, folded where it has `reduce` and sorted where it has any order. They
// lie in the buffer itself until they are detached.
class Output {
 public:
  Output(SupportKernels& support, GuardedBuffer& buffer, const Plan& plan, Pattern poison);

  void detach();

  const Buffer& description() const { return description_; }
  const OutputExtent& extent() const { return extent_; }
  const Region& region() const { return extent_.region; }
  std::uint64_t poison() const { return poison_; }
  // Of a folded output: the parts that hold the poison. An integer may do so by chance.
  const std::vector<std::int64_t>& poisoned_parts() const { return poisoned_parts_; }
  double magnitude_at(double share);  // That share of the distinct values are smaller; 0 where there are few.
  std::string place(std::int64_t scalar_index) const;

  NoiseMap noise();  // All zeros at first.
  void forget_noise() { noise_.reset(); }

  std::optional<bool> is_blind;  // Whether its noise is as large as what other inputs do to it.

 private:
  void fold();
  void sort();
  Memory* hold(const std::string& bytes);

  SupportKernels* support_;
  Buffer description_;
  OutputExtent extent_;
  std::uint64_t poison_;
  Memory* source_;
  std::vector<std::int64_t> poisoned_parts_;
  std::optional<std::vector<double>> magnitudes_;
  std::unique_ptr<Memory> own_;
  std::unique_ptr<Memory> noise_;
};

}  // namespace warpsweep
