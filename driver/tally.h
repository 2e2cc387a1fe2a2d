/* The runs of one entry under --repeat, --until-fail and --retries, and the one result they give.
 */
#ifndef TALLY_H
#define TALLY_H

#include "json.h"
#include "options.h"

typedef struct {
    long long runs, failed_runs;
    json_t *worst; /* the first result of the worst kind so far */
} Tally;

/* Takes `result`. */
void tally_add(Tally *tally, const Options *options, json_t *result);
bool tally_wants_more(const Tally *tally, const Options *options);
/* Hands over the result, or null if there was no run, and leaves the tally empty. */
json_t *tally_result(Tally *tally, const Options *options);

#endif
