#include "base/version.h"

#include <link.h>

#include <span>

#include "base/digest.h"

namespace warpsweep {

const char* const version = WARPSWEEP_VERSION;

// The linker's note holds a hash of the program, which is the first object that the loader lists.
std::string build_id() {
  std::string notes;
  dl_iterate_phdr(
      [](dl_phdr_info* program, std::size_t /*size*/, void* text) {
        for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
          if (segment.p_type != PT_NOTE) continue;
          // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
          const auto* const start = reinterpret_cast<const char*>(program->dlpi_addr + segment.p_vaddr);
          static_cast<std::string*>(text)->append(start, segment.p_memsz);
        }
        return 1;
      },
      &notes);
  return digest(version + notes);
}

}  // namespace warpsweep
