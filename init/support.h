/* What the tests of start-up share. */
#ifndef INIT_SUPPORT_H
#define INIT_SUPPORT_H

#include "mtest_thread.h"

/* An int output before the call. No call has it as a result. */
enum { UNSET = -12345 };

/* scenario.c */

bool has_argument(int argc, char **argv, const char *word);

/* The row of `table` whose first member, a string, is the program's first argument. Without an
 * argument it is the first row; an unknown name ends the program. */
#define CHOOSE_SCENARIO(table, argc, argv)                                                         \
    (&(table)[scenario_index(table, MTEST_COUNT(table), sizeof((table)[0]), argc, argv)])
size_t scenario_index(const void *table, size_t count, size_t row_size, int argc, char **argv);

/* Has MPI_Finalize call `action`, from the delete callback of an attribute on MPI_COMM_SELF. */
void at_finalize(void (*action)(void));
/* Checks that it did, once. */
void check_finalize_action_ran(void);

void pause_for(double seconds);

/* The path of a scratch file in $TMPDIR. */
enum { PATH_SIZE = 1024 };
void scratch_path(char path[PATH_SIZE], const char *name, long job, int number);

/* Whether `attempt` returns true in a child process, whose crash, hang and output harm nobody.
 * Only while MPI does not run. */
bool works_in_child(bool (*attempt)(void));

/* checks.c */

/* The call stores a flag with this truth value, whatever was there before. */
#define CHECK_FLAG(function, expected, rule)                                                       \
    check_flag(__FILE__, __LINE__, #function, function, expected, rule)
void check_flag(const char *file, int line, const char *name, int (*function)(int *), bool expected,
                const char *rule);

void check_states(bool initialized, bool finalized);

/* `text` has `capacity` bytes and was poisoned before the call. Returns whether it is a string. */
bool check_terminated(const char *text, int capacity, const char *rule);
void check_string_length(const char *text, int length, int capacity, const char *rule);

/* Passes `size` bytes to the next rank of `comm`, and checks those from the one before. */
void check_ring(MPI_Comm comm, int size, int tag, const char *rule);

/* Reads a value with the call that is current in the library's edition. */
bool info_value(MPI_Info info, const char *key, char value[MPI_MAX_INFO_VAL + 1]);

/* errands.c */

/* Collective. Uses a part of MPI that has no bearing on the start-up queries, and leaves no object
 * behind. Returns false past the last one. */
bool run_errand(size_t number);

/* answers.c */

/* Asks all that stays the same while MPI runs. The first call notes the answers. */
void check_answers(void);
/* The same, before and after each errand. */
void check_answers_around_errands(void);

/* stages.c */

typedef enum { BEFORE_INIT, RUNNING, IN_FINALIZE, AFTER_FINALIZE } Stage;

typedef enum {
    MAIN_THREAD_ONLY,
    /* With MPI_THREAD_MULTIPLE or since MPI 4.0, but not during MPI_Finalize (11.6.2). */
    CONCURRENT,
    ALWAYS_THREAD_SAFE,
} Threading;

typedef struct {
    const char *name;
    void (*check)(Stage stage);
    Threading threading;
} StageCheck;

/* A whole test of calls that are always available: each check is a case at each stage. Returns the
 * exit status. The program's arguments can be
 *   threads  start with MPI_Init_thread, and run each check in several threads at once;
 *   late     leave out all but the last stage, so that no earlier call has prepared the library. */
int run_at_every_stage(int argc, char **argv, const StageCheck *checks, size_t count);

#endif
