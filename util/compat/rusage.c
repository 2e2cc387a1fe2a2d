/* The resource figures that MPITEST_RUSAGE asks for. */

/* macOS hides most members of struct rusage from a strict POSIX program. */
#define _DARWIN_C_SOURCE
#include "hooks.h"

#include <sys/resource.h>

void mtest_print_rusage(void)
{
    struct rusage used;
    if (!getenv("MPITEST_RUSAGE") || getrusage(RUSAGE_SELF, &used) != 0)
        return;
    const char *threshold = getenv("MPITEST_RUSAGE_PF");
    long faults = threshold ? strtol(threshold, NULL, 10) : 0;
    if (faults > 0 && used.ru_minflt <= faults)
        return;
    printf("RUSAGE: max resident set = %ldKB\n"
           "RUSAGE: page faults = %ld : %ld\n"
           "RUSAGE: memory in text/data/stack = %ld : %ld : %ld\n"
           "RUSAGE: I/O in and out = %ld : %ld\n"
           "RUSAGE: context switch = %ld : %ld\n",
           used.ru_maxrss, used.ru_minflt, used.ru_majflt, used.ru_ixrss, used.ru_idrss,
           used.ru_isrss, used.ru_inblock, used.ru_oublock, used.ru_nvcsw, used.ru_nivcsw);
    fflush(stdout);
}
