/* runtests compare: the release gate. */
#ifndef COMPARE_H
#define COMPARE_H

#include "gate.h"

/* Both return the exit status. */
int compare_main(const Options *options);
int compare_results(const Results *before, const Results *after, Criteria criteria);

#endif
