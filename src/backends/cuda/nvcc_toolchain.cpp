#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/core/demangle.hpp>

#include "backends/cuda/headers.h"
#include "backends/cuda/ptx_program.h"
#include "backends/cuda/toolchains.h"
#include "backends/cuda/toolkit.h"
#include "backends/seam/build_log.h"
#include "base/error.h"
#include "base/scratch_folder.h"
#include "base/text.h"
#include "base/tool.h"
#include "ptx/declarations.h"

namespace warpsweep::cuda {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view marker_prefix = "ws_instance_";

const CompilerFacts& facts_of(const std::string& nvcc) {
  static std::map<std::string, CompilerFacts> known;
  if (known.contains(nvcc)) return known.at(nvcc);
  CompilerFacts facts = CompilerFacts::of_program(nvcc);
  for (const std::string& line : split(run_tool({nvcc, "--list-gpu-code"}).output, '\n')) {
    if (const int capability = nvidia_capability(line); capability > 0) facts.architectures.push_back(capability);
  }
  return known[nvcc] = facts;
}

std::string nvcc_for(const DeviceInfo& target) {
  return with_first_that_fits("nvcc", [&](const std::string& nvcc) {
    facts_of(nvcc).require_fit(target);
    return nvcc;
  });
}

// Each marker makes one instance of a template, and spells it out in its own symbol. Taking the instance's address in
// device code would do that too, but changes the registers of the file's kernels.
std::string instance_markers(const std::vector<std::string>& instances) {
  std::string text = "\n#line 1 \"the kernel's name\"\ntemplate <class ws_type, ws_type> struct ws_named {};\n";
  for (std::size_t i = 0; i < instances.size(); ++i)
    text +=
        fmt::format("__global__ void {0}{1}(ws_named<decltype(&{2}), &{2} >*) {{}}\n", marker_prefix, i, instances[i]);
  return instances.empty() ? "" : text;
}

std::map<std::string, std::string> instances_by_symbol(const std::string& ptx,
                                                       const std::vector<std::string>& instances) {
  std::map<std::string, std::string> signatures;
  for (const ptx::Kernel& kernel : ptx::read_declarations(ptx).kernels)
    signatures[kernel.name] = boost::core::demangle(kernel.name.c_str());
  std::map<std::string, std::string> names;
  for (const auto& [marker_symbol, marker] : signatures) {
    if (!marker.starts_with(marker_prefix)) continue;
    for (const auto& [symbol, signature] : signatures) {
      if (mentions(marker, {"&(" + signature + ")"}))
        names[symbol] = instances.at(std::stoul(word_after(marker_prefix, marker)));
    }
  }
  return names;
}

// "-DA -Xptxas -O2" is three words, and "-I my folder" two.
std::vector<std::string> option_words(const std::vector<std::string>& options) {
  std::vector<std::string> words;
  for (const std::string& item : options) {
    for (const std::string& part : separate_options(item)) {
      const std::string option = trimmed(part);
      const std::size_t blank = option.find_first_of(" \t");
      const bool has_own_value = blank < option.find('=') && (blank == 2 || !option.starts_with("-I"));
      words.push_back(has_own_value ? option.substr(0, blank) : option);
      if (has_own_value) words.push_back(trimmed(option.substr(blank)));
    }
  }
  return words;
}

// The files after the colon of a Makefile's rule.
std::vector<std::string> files_in_rule(const std::string& rule) {
  std::vector<std::string> files;
  for (std::string line : split(rule.substr(rule.find(" : ") + 3), '\n')) {
    if (line.ends_with('\\')) line.pop_back();
    if (!trimmed(line).empty()) files.push_back(boost::replace_all_copy(trimmed(line), "\\ ", " "));
  }
  return files;
}

// nvcc passes paths through a shell and splits them at commas, so it sees the user's folders only through links.
class NvccRun {
 public:
  NvccRun(const Program& program, const DeviceInfo& target, const std::string& scratch_prefix)
      : program_(program), nvcc_(nvcc_for(target)), folder_(scratch_prefix) {
    const std::vector<std::string> options = option_words(program.options);
    source_ = folder_.write("source/kernel.cu", program.text + instance_markers(program.instantiations));
    command_ = {"env",
                "TMPDIR=" + folder_.path().string(),
                nvcc_,
                source_,
                "-cubin",
                "-o",
                folder_.path() / "binary",
                "--keep",
                "--keep-dir",
                folder_.path(),
                "-MD",
                "-MF",
                folder_.path() / "rule",
                "-Xptxas",
                "-v",
                "-lineinfo",
                "-w",
                "--expt-relaxed-constexpr",
                "--extended-lambda"};
    const auto names_target = [](const std::string& word) {
      return word.starts_with("-arch") || word.starts_with("--gpu-architecture") ||
             mentions(word, {"-gencode", "--generate-code"});
    };
    if (std::ranges::none_of(options, names_target)) command_.push_back("-arch=" + target.architecture);
    include(portable_header_folder());
    for (const std::string& folder : program.include_dirs) include(folder);
    command_.insert(command_.end(), options.begin(), options.end());
  }

  CompiledProgram compile() {
    include(macro_hiding_folder(program_.library_headers, program_.hidden_macros));
    const std::string started = change_stamp(source_);
    const ToolResult result = run_tool(command_);
    if (!result.succeeded) fail(result.output);
    const std::string ptx = read_ptx();
    CompiledProgram compiled =
        describe_program(folder_.read("binary"), ptx, result.output, instances_by_symbol(ptx, program_.instantiations));
    std::erase_if(compiled.kernels,
                  [](const CompiledKernel& kernel) { return kernel.name.starts_with(marker_prefix); });
    std::vector<std::string> files = files_in_rule(folder_.read("rule"));
    std::ranges::replace(files, source_.string(), nvcc_);
    // It lists the names in #line directives too, whose text is the program's own.
    for (const SourceLine& line : source_lines(folder_.read(source_))) {
      if (line.number == 1) std::erase(files, line.file_name);
    }
    for (const std::string& file : files) {
      const std::string path = fs::absolute(with_real_folders(file));
      if (path.starts_with(absolute(cache_folder()).string())) continue;
      const std::string stamp = change_stamp(path);
      compiled.dependencies[path] = !stamp.empty() && stamp < started ? stamp : "changed during the compile";
    }
    return compiled;
  }

 private:
  void include(const fs::path& folder) {
    const fs::path link = folder_.path() / fmt::format("include{}", links_.size());
    create_directory_symlink(folder, link);
    links_[link / ""] = folder / "";
    command_.push_back("-I" + link.string());
  }

  std::string with_real_folders(std::string text) const {
    for (const auto& [link, folder] : links_) boost::replace_all(text, link, folder);
    return boost::replace_all_copy(text, source_.string(), program_.file_name);
  }

  std::string read_ptx() const {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_.path())) {
      if (entry.path().extension() == ".ptx") return folder_.read(entry.path());
    }
    fail_build("nvcc made no PTX with these options", BuildStage::starting);
  }

  [[noreturn]] void fail(std::string log) {
    const BuildStage stage = stage_reached(log);
    if (stage != BuildStage::preprocessing || !mentions(log, {"No such file", "file not found"}))
      fail_build(with_real_folders(log), stage);
    command_.pop_back();  // Without the wrappers, the message names the user's line.
    log = run_tool(command_).output;
    fail_build(with_real_folders(log), stage,
               "hint: name the header's folder in kernel.include_dirs, or with --include-dir.");
  }

  const Program& program_;
  std::string nvcc_;
  ScratchFolder folder_;
  fs::path source_;
  std::vector<std::string> command_;
  std::map<std::string, std::string> links_;
};

}  // namespace

// Its version need not be asked: the program and the toolkit's headers are among a binary's dependencies.
Toolchain nvcc_toolchain() {
  return {
      .name = "nvcc",
      .is_selectable = true,
      .serves = is_nvidia,
      .identify = [](const DeviceInfo& /*target*/) { return fmt::to_string(fmt::join(require_copies("nvcc"), " ")); },
      .compile = [](const Program& program, const DeviceInfo& target,
                    const std::string& scratch_prefix) { return NvccRun(program, target, scratch_prefix).compile(); }};
}

std::string source_compiler_for(const DeviceInfo& target) {
  try {
    return nvrtc_toolchain().identify(target);
  } catch (const NoDeviceError& without_nvrtc) {
    try {
      return facts_of(nvcc_for(target)).title();
    } catch (const NoDeviceError&) {
      throw without_nvrtc;
    }
  }
}

}  // namespace warpsweep::cuda
