/* What the tests of sessions share. None of it needs MPI_COMM_WORLD. */
#ifndef SESSION_SUPPORT_H
#define SESSION_SUPPORT_H

#include "model/mtest_sets.h"

enum { TAG = 11, UNSET = -12345 };

typedef struct {
    const char *name;
    void (*check)(void);
} Case;

/* Whether the library has sessions. If not, reports that through the World Model. */
bool has_sessions(void);

typedef enum {
    ALONE,  /* the World Model is never used */
    BESIDE, /* MPI_Init comes first, and MPI_Finalize last */
    AGAIN   /* an earlier session has started and finalized the library */
} Setting;

/* BESIDE if the program's argument is "beside", and else ALONE. */
Setting setting_in(int argc, char **argv);
/* A whole program, whose `run` calls run_cases. The setting precedes the name of each case. */
int run_program(Setting setting, void (*run)(void));
/* Each case has a new `session`, and in it the communicator `whole` of mpi://WORLD. */
void run_cases(const Case *cases, size_t count);

#ifdef HAVE_MPI_SESSION_INIT
extern MPI_Session session;
extern MPI_Comm whole;
/* Rank and size in mpi://WORLD, from the first session on. The members of sets are such ranks. */
extern int me, everyone;
/* What the sessions that are opened next ask for; null for nothing. */
extern const char *thread_level;

MPI_Session open_session(void);
/* With this one hint. */
MPI_Session open_session_with(const char *key, const char *value);
void close_session(MPI_Session *closed);

extern const char *const thread_levels[4];
/* Any level may be provided, but it must be said which. */
void check_thread_level(MPI_Session of, const char *asked);

MPI_Info info_with(const char *key, const char *value);
/* Frees the info. The value lasts until the next call, and is null if the key is missing. */
const char *take_value(MPI_Info info, const char *key);

MTestSet just(int member);
bool holds_me(MTestSet set);
MPI_Group group_of(MPI_Session from, MTestSet set);
MTestSet members_of(MPI_Session from, MPI_Group group);
/* Calls that may be under way at once need different tags, perhaps even in different processes. */
typedef struct {
    char text[24];
} StringTag;
StringTag numbered_tag(int number);

MPI_Comm comm_of_pset(MPI_Session from, const char *pset);
/* For the members alone. */
MPI_Comm comm_of(MPI_Session from, MTestSet set, const char *tag);
/* The leaders are the first of each set. */
MPI_Comm intercomm_of(MPI_Session from, MTestSet local, MTestSet remote, const char *tag);

/* Checks the accessors, and whom messages and a collective reach. Collective. */
void check_comm(MPI_Session from, MPI_Comm comm, MTestSet local, MTestSet remote, const char *rule);
/* The same for an intracommunicator, which is then freed. */
void check_and_free(MPI_Session from, MPI_Comm comm, MTestSet members, const char *rule);
/* Passes `size` bytes to the next rank, and checks those from the one before. */
void check_ring(MPI_Comm comm, int size, const char *rule);

void run_kinds_of_work(void);
#else
#define run_kinds_of_work NULL
#endif

#endif
