#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>

#include "base/files.h"
#include "study/catalogue.h"
#include "study/resolve/resolver.h"

namespace warpsweep {

// A folder with the kernel k.cl, in which a test writes its config.
class StudyFolder : public testing::Test {
 protected:
  StudyFolder() { write("k.cl", "kernel void k() { USED; }"); }
  ~StudyFolder() override { std::filesystem::remove_all(folder); }

  void write(const std::string& name, const std::string& text) const { write_if_possible(folder / name, text); }

  Study study(const std::string& keys) const {
    write("c.json", R"({"kernel": {"file": {"cuda": "k.cl", "opencl": "k.cl"}, "name": "k"}, "global_size": 1000, )" +
                        keys + "}");
    return load_studies({folder / "c.json"}).front();
  }

  std::vector<ResolvedVariant> resolved(const std::string& keys, const std::string& backend = "opencl") const {
    const Recipe loaded = study(keys).first();
    const DeviceInfo device{.backend = backend, .units = 10};
    std::vector<ResolvedVariant> all;
    for (const auto& problem : variants_by_problem(loaded, device)) {
      for (const Variant& variant : problem) all.push_back(resolve_variant(loaded, variant, device));
    }
    return all;
  }

  std::filesystem::path folder = testing::TempDir() + "warpsweep test " + std::to_string(getpid());
};

}  // namespace warpsweep
