/* Cuts the code of the other cases out of a test. */
#ifndef REPRO_PRUNE_H
#define REPRO_PRUNE_H

#include "repro_tokens.h"

void prune_other_cases(Tokens *tokens, const char *name);
/* Drops the statements that only call one of these, given as for token_in. */
void prune_calls_of(Tokens *tokens, const char *names);

#endif
