#pragma once

#include <cupti.h>

#include "backends/seam/shared_library.h"

namespace warpsweep::cuda {

struct CuptiApi {
  SharedLibrary library;
  WARPSWEEP_IMPORT(cuptiSubscribe);
  WARPSWEEP_IMPORT(cuptiGetResultString);
  WARPSWEEP_IMPORT(cuptiGetCallbackName);
  WARPSWEEP_IMPORT(cuptiEnableCallback);
  WARPSWEEP_IMPORT(cuptiActivityRegisterCallbacks);
  WARPSWEEP_IMPORT(cuptiActivityEnable);
  WARPSWEEP_IMPORT(cuptiActivityGetNextRecord);
  WARPSWEEP_IMPORT(cuptiActivityFlushAll);
};

// The program's own CUPTI, or else the toolkit's. Throws where there is none.
const CuptiApi& cupti();
void require(CUptiResult result);

}  // namespace warpsweep::cuda
