/* What the programs of this folder share: their frame, and the loops over functions. */
#ifndef SURVEY_H
#define SURVEY_H

#include "pitfalls.h"
#include "trial.h"

/* MTest_Init and MTest_Done, with the stock of communicators. */
void survey_begin(int *argc, char ***argv);
int survey_end(void);

/* Whether to sweep in full. Synchronizations cost most when ranks outnumber cores. */
bool few_ranks(void);
/* A generator of the function's own, so that no case depends on another. */
MTestRandom function_random(Function function, int purpose);
/* The name of the blocking function. */
const char *kind_name(Kind kind);
/* The setting of this number, counting round and round those that the kind has. */
Setting setting_at(Kind kind, int number);

/* These step around the pitfalls first. */
Trial *trial_of(Spec spec);
void run(Spec spec);

/* The whole of a program: a case for each function, over every pair of communicator, root,
 * content, length, spread and placement. */
int survey_setting(Setting setting, int *argc, char ***argv);

#endif
