/* Lets the checks of a generated program reach the straight-line form that `runtests repro` makes
 * of it. Typed checks of a call's outputs and of buffers need none of this; docs/repro.md has
 * more. The functions are declared in repro/trace.h. */
#ifndef MTEST_TRACE_H
#define MTEST_TRACE_H

#ifndef MTEST_TRACE
#define MTEST_TRACE(call) ((void)0)
#endif

#endif
