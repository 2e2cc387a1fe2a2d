#ifndef SIZING_H
#define SIZING_H

#include "mpitest.h"

typedef struct {
    const char *rule;
} Topic;

void check_size(int bytes);
void unused_helper(void);

#endif
