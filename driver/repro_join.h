/* Joins the sources of a program into one C file that holds only what main can reach. */
#ifndef REPRO_JOIN_H
#define REPRO_JOIN_H

#include "base.h"

typedef struct {
    const char *tree, *build; /* the second has the sources that make writes */
    /* C files below it. Of several that define a function, the first counts. */
    List units;
    const char *first_unit; /* if set, the text of the first, which is then not read */
    /* Stands for the headers that configure writes, and for util/repro/failure.h. */
    const char *settings;
    List undefined;        /* macros that no library is to have */
    const char *only_case; /* if set, the code of other cases is cut out */
    bool traced;           /* whether to keep what MTEST_TRACE holds */
} Recipe;

/* The line that opens the test's own code. */
#define TEST_BANNER "THE TEST"
/* The remark on a unit that make wrote. */
#define GENERATED_REMARK "written by make for the reported library"

/* Null, after a message, if a file cannot be read. */
char *join_sources(const Recipe *recipe);

#endif
