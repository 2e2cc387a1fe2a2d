/* A communicator call fails when a callback of its own returns an error: MPI-5.0 7.7.2 says "will
 * fail" of setting, deleting and duplicating.
 *
 * For windows and datatypes the standard only calls this erroneous, so they are left out. So
 * is MPI_Comm_free, which is the standard's own example of such an erroneous call. */
#include "calls.h"

enum { KEYS = 3 };

/* The callbacks of this key fail. */
static int failing_key, error_code;

static int copy_or_fail(Handle old, int key, void *state, void *in, void **out, int *flag)
{
    (void)old, (void)state;
    *out = in;
    *flag = 1;
    return key == failing_key ? error_code : MPI_SUCCESS;
}

static int delete_or_fail(Handle handle, int key, void *value, void *state)
{
    (void)handle, (void)value, (void)state;
    return key == failing_key ? error_code : MPI_SUCCESS;
}

static int overwrite(const Calls *calls, MPI_Comm comm)
{
    return calls->set(comm_handle(comm), failing_key, &error_code);
}

static int delete_attribute(const Calls *calls, MPI_Comm comm)
{
    return calls->delete (comm_handle(comm), failing_key);
}

static int duplicate(const Calls *calls, MPI_Comm comm)
{
    (void)calls;
    MPI_Comm copy;
    return MPI_Comm_dup(comm, &copy);
}

static int duplicate_with_info(const Calls *calls, MPI_Comm comm)
{
    (void)calls;
    MPI_Comm copy;
    return MPI_Comm_dup_with_info(comm, MPI_INFO_NULL, &copy);
}

static int idup(const Calls *calls, MPI_Comm comm)
{
    (void)calls;
    MPI_Comm copy;
    MPI_Request request;
    int result = MPI_Comm_idup(comm, &copy, &request);
    return result != MPI_SUCCESS ? result : MPI_Wait(&request, MPI_STATUS_IGNORE);
}

#ifdef HAVE_MPI_COMM_IDUP_WITH_INFO
static int idup_with_info(const Calls *calls, MPI_Comm comm)
{
    (void)calls;
    MPI_Comm copy;
    MPI_Request request;
    int result = MPI_Comm_idup_with_info(comm, MPI_INFO_NULL, &copy, &request);
    return result != MPI_SUCCESS ? result : MPI_Wait(&request, MPI_STATUS_IGNORE);
}
#endif

typedef struct {
    const char *name;
    int (*call)(const Calls *calls, MPI_Comm comm);
    const char *rule;
} Failure;

/* What is judged: the result under MPI_ERRORS_RETURN, that the user's handler runs, or the result
 * after it has run. */
static enum { RESULT, HANDLER, RESULT_AFTER_HANDLER } judged;
static int errors_raised;

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI dictates the type. */
static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    errors_raised++;
}

/* On one process, so that a failed call leaves no other waiting. */
static void provoke(const Failure *failure, const Calls *calls, int position)
{
    int keys[KEYS];
    MPI_Comm comm;
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_SELF, &comm));
    for (int i = 0; i < KEYS; i++) {
        MTEST_CALL(calls->create_key(COPY_SAME, DELETE_OWN, &keys[i], NULL));
        MTEST_CALL(calls->set(comm_handle(comm), keys[i], keys));
    }

    failing_key = keys[position];
    errors_raised = 0;
    int result = failure->call(calls, comm);
    failing_key = MPI_KEYVAL_INVALID;
    if (judged == HANDLER)
        MTEST_CHECK(errors_raised > 0, "MPI-5.0 9.3: a call that fails invokes an error handler");
    else if (judged == RESULT_AFTER_HANDLER)
        MTEST_CHECK(errors_raised == 0 || result != MPI_SUCCESS,
                    "MPI-5.0 9.3.1: a call returns the code that its handler received");
    else if (result == MPI_SUCCESS)
        MTEST_FAIL(failure->rule, "expected an error, got MPI_SUCCESS");

    /* After an error these need not work. */
    MPI_Comm_free(&comm);
    for (int i = 0; i < KEYS; i++)
        calls->free_key(&keys[i]);
}

static void sweep(const Failure *failure, const Calls *calls)
{
    const int codes[] = {MPI_ERR_OTHER, MPI_ERR_BUFFER, MPI_ERR_KEYVAL};
    for (size_t i = 0; i < MTEST_COUNT(codes); i++)
        for (int position = 0; position < KEYS; position++) {
            error_code = codes[i];
            MTest_Detail("key %d of %d returns %d", position + 1, KEYS, error_code);
            provoke(failure, calls, position);
        }
}

int main(int argc, char **argv)
{
    static const char copy_rule[] = "MPI-5.0 7.7.2: duplication fails if a copy callback does";
    const Failure failures[] = {
        {"overwrite", overwrite, "MPI-5.0 7.7.2: setting fails if the delete callback does"},
        {"delete", delete_attribute, "MPI-5.0 7.7.2: deleting fails if its callback does"},
        {"dup", duplicate, copy_rule},
        {"dup_with_info", duplicate_with_info, copy_rule},
        {"idup", idup, copy_rule},
#ifdef HAVE_MPI_COMM_IDUP_WITH_INFO
        {"idup_with_info", idup_with_info, copy_rule},
#endif
    };
    MTest_Init(&argc, &argv);
    MPI_Errhandler handler;
    MTEST_CALL(MPI_Comm_create_errhandler(count_error, &handler));
    failing_key = MPI_KEYVAL_INVALID;
    on_copy = copy_or_fail;
    on_delete = delete_or_fail;
    for (judged = RESULT; judged <= RESULT_AFTER_HANDLER; judged++) {
        const char *const endings[] = {"", ", the handler runs", ", result after the handler"};
        MPI_Errhandler chosen = judged == RESULT ? MPI_ERRORS_RETURN : handler;
        MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, chosen));
        MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_SELF, chosen));
        for (size_t i = 0; i < MTEST_COUNT(failures); i++)
            for (int calls = CURRENT; calls <= OLDEST_CALLS; calls++)
                if (MTest_Case("%s: %s calls%s", failures[i].name, comm_calls[calls].name,
                               endings[judged]))
                    sweep(&failures[i], &comm_calls[calls]);
    }
    MTEST_CALL(MPI_Errhandler_free(&handler));
    return MTest_Done();
}
