/* Who accesses whom. */
#include "exchange.h"

#define PATTERN(name, condition)                                                                   \
    bool name(int origin, int target, int ranks)                                                   \
    {                                                                                              \
        (void)origin, (void)target, (void)ranks;                                                   \
        return condition;                                                                          \
    }

PATTERN(pattern_all, true)
PATTERN(pattern_none, false)
PATTERN(pattern_self, origin == target)
PATTERN(pattern_ring, (origin + 1) % ranks == target)
PATTERN(pattern_first_to_last, origin == 0 && target == ranks - 1)
PATTERN(pattern_fan_in, origin != 0 && target == 0)
PATTERN(pattern_fan_out, origin == ranks - 1 && target != origin)
PATTERN(pattern_upwards, origin < target)
