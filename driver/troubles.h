/* What went wrong in an entry, case by case, whether it was foreseen or not. */
#ifndef TROUBLES_H
#define TROUBLES_H

#include "json.h"

/* An object with a member for each case that went wrong; "" stands for the entry as a whole. Each
 * has `outcome`, `what` and perhaps `rule`, and the flags `known` and `intermittent`. */
json_t *result_troubles(const json_t *result);

/* Whether the result shows that this case, or for "" the entry, ran and did not go wrong. */
bool result_clears(const json_t *result, const char *name);
bool result_skipped(const json_t *result, const char *name);

#endif
