/* Lets `runtests repro` see how the program fails. By hand it does nothing. */
#include "internal.h"

void mtest_event(const char *kind, const char *name, const char *file, int line, const char *rule,
                 const char *text)
{
    const char *path = getenv("MPITEST_EVENTS");
    FILE *pipe = path ? fopen(path, "r+") : NULL;
    if (path)
        fprintf(pipe ? pipe : stdout, "@mpitest\t%s\t%d\t%d\t%s\t%s\t%s\t%s\n", kind, MTest_Rank(),
                line, name, file, rule, text);
    if (pipe)
        fclose(pipe);
    fflush(stdout);
}
