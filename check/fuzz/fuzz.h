/* What the targets share. Besides the sanitizers' checks, each asserts what its parser promises. */
#ifndef FUZZ_H
#define FUZZ_H

#undef NDEBUG

#include "base.h"

#include <assert.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
