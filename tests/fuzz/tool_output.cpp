#include "capture/kernel_name.h"
#include "commands/run/sanitizer_report.h"
#include "harness.h"
#include "occupancy/resource_report.h"
#include "whole_program/output_match.h"

// What compilers, checkers and users' programs print.
void warpsweep::fuzz(std::string_view bytes) {
  const std::string text(bytes);
  occupancy::parse_ptxas_log(text);
  occupancy::parse_clang_remarks(text);
  first_finding(text, "kernel void k() {}\n");
  capture::short_name(capture::readable_name(text));
  compare_printed(text.substr(0, text.size() / 2), text.substr(text.size() / 2), {});
  require(compare_printed(text, text, {}).judgement.ruling != Ruling::wrong);
}
