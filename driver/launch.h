/* Turns an entry into a command. */
#ifndef LAUNCH_H
#define LAUNCH_H

#include "job.h"
#include "setup.h"

typedef enum {
    AID_PARALLEL = 1, /* other jobs may run beside it */
    AID_YIELD = 2,    /* idle ranks give up their core */
    AID_QUICK = 4     /* settings that shorten the launch */
} Aid;

void aid_names(unsigned aids, List *names);
/* The aids that this run can use. */
unsigned possible_aids(const Setup *setup);

/* In whole seconds. */
double entry_time_limit(const Options *options, const Entry *entry);
/* The lock that the entry holds while it runs, or null. */
const char *entry_lock(const Setup *setup, const Entry *entry, bool *exclusive);

/* The command as a user would repeat it. `seed` matters to entries that are seeded. */
void launch_command(const Setup *setup, const Entry *entry, unsigned aids, long long seed,
                    Command *command);
/* The same on these nodes, rather than on the first that would do. */
void launch_command_at(const Setup *setup, const Entry *entry, const Spot *spot, unsigned aids,
                       long long seed, Command *command);

#endif
