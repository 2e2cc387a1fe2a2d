/* The loop: start what fits, sleep, judge, record. */
#ifndef RUN_H
#define RUN_H

#include "record.h"
#include "setup.h"

/* Gives every selected entry its line in the record, unless the record cannot be written.
 * `earlier` supplies times, and `finished` says which of its entries a resumed run has kept. */
void run_entries(const Setup *setup, const json_t *header, const Record *earlier,
                 const bool *finished, Recorder *recorder);

#endif
