/* The calls that wait for, test or look at requests, behind one signature. */
#ifndef COMPLETERS_H
#define COMPLETERS_H

#include "calls.h"

typedef enum { WAITS, TESTS, LOOKS } Manner;
typedef enum { ONE, ANY, ALL, SOME } Reach;

typedef struct {
    const char *name;
    Manner manner;
    Reach reach;
    const char *rule;
} Completer;

enum { COMPLETERS = 12, MAX_REQUESTS = 1030 };
/* Those of MPI 4.1 come last. */
#ifdef HAVE_MPI_REQUEST_GET_STATUS_ALL
enum { COMPLETERS_HERE = COMPLETERS };
#else
enum { COMPLETERS_HERE = COMPLETERS - 3 };
#endif
extern const Completer completers[COMPLETERS];

/* Whether the library has the call. If not, reports it as missing. */
bool need_completer(const Completer *completer);

typedef struct {
    /* Of requests reported, or MPI_UNDEFINED where the call said that none is active. A true flag
     * of the calls for one or all reports every entry. */
    int count;
    int indices[MAX_REQUESTS + 1];
    MPI_Status statuses[MAX_REQUESTS + 1];
} Report;

/* Makes the call once, checks that its outputs are well formed, and returns its error code. */
int ask(const Completer *completer, int count, MPI_Request *requests, bool ignores_statuses,
        Report *report);

/* Repeats the call until the active request is complete, and checks what becomes of the handle. */
void complete(const Completer *completer, Style style, MPI_Request *request, MPI_Status *status);

/* The call, which must not wait, finds the request incomplete and leaves it alone. */
bool check_pending(const Completer *completer, MPI_Request *request, const char *rule);

/* Calls by number, going round those that the library has, or those of them that do not wait. */
const Completer *any_completer(int turn);
const Completer *any_tester(int turn);

#endif
