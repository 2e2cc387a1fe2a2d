/* Derived datatypes against a plain loop. */
#ifndef PERF_PACKING_H
#define PERF_PACKING_H

#include "support.h"

/* Runs its cases. It needs two processes. */
void measure_packing(void);

#endif
