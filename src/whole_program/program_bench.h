#pragma once

#include "whole_program/builder.h"

namespace warpsweep {

// Runs whole programs one at a time, with the capture libraries timing their kernels.
class ProgramBench : public Bench {
 public:
  ProgramBench(DeviceInfo device, Builder& builder, double timeout_s)
      : device_(std::move(device)), builder_(builder), timeout_s_(timeout_s) {}

  void keep(const Job& job) override;
  Agreement check(const Job& job, const std::vector<PlanId>& against) override;
  void run_unchecked(const Job& job) override { run(job); }
  void save(const Job& job, const std::filesystem::path& folder) override;
  std::vector<SampleResult> sample(const std::vector<SampleOrder>& orders, Cache cache) override;
  void forget_output(PlanId id) override { outputs_.erase(id); }
  void forget_data() override {
    outputs_.clear();
    due_.clear();
  }
  std::optional<Observation> observation() override { return observation_; }

 private:
  struct Outcome {
    std::string output;
    Sample sample;
  };
  Outcome run(const Job& job);
  std::string compared_output(const Job& job);
  Sample checked_sample(const Job& job);

  DeviceInfo device_;
  Builder& builder_;
  double timeout_s_;
  std::map<PlanId, std::shared_ptr<const std::string>> outputs_;
  std::map<std::string, std::shared_ptr<const std::string>> due_;  // What each variant must give in every run.
  Observation observation_;
};

}  // namespace warpsweep
