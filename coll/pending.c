/* One operation while it is pending: starting it is local, it makes progress within other calls,
 * and it outlives the handles that it was given. */
#include "survey.h"

enum { FREE_OP = 1, FREE_TYPES = 2, RENDEZVOUS_LEAVES = 9000 };

/* Takes the place of what was just freed, in a library that let go of it too soon. */
typedef struct {
    MPI_Op op;
    MPI_Datatype types[4];
} Squatters;

static Squatters free_handles(Trial *trial, unsigned frees)
{
    Squatters squatters;
    if (frees & FREE_OP)
        trial_free_op(trial);
    if (frees & FREE_TYPES)
        trial_free_types(trial);
    squatters.op = operator_create(LEFTMOST, 0, false);
    for (size_t i = 0; i < MTEST_COUNT(squatters.types); i++) {
        MTEST_CALL(MPI_Type_contiguous(1, MPI_CHAR, &squatters.types[i]));
        MTEST_CALL(MPI_Type_commit(&squatters.types[i]));
    }
    return squatters;
}

static void evict(Squatters *squatters)
{
    operator_free(&squatters->op);
    for (size_t i = 0; i < MTEST_COUNT(squatters->types); i++)
        MTEST_CALL(MPI_Type_free(&squatters->types[i]));
}

/* No member starts before the one ahead of it has started, tested and freed. Then each waits while
 * those after it are in MPI_Recv. Freed handles need only last while the operation is active, so a
 * persistent request is not started again. */
static void run_in_turns(Spec spec, unsigned frees, int first)
{
    Trial *trial = trial_of(spec);
    int complete = 0;
    await_turn(spec.party, first);
    trial_start(trial);
    Squatters squatters = free_handles(trial, frees);
    MTEST_CALL(MPI_Test(&trial->request, &complete, MPI_STATUS_IGNORE));
    if (complete)
        trial_check(trial);
    pass_turn(spec.party, first);

    await_turn(spec.party, first);
    trial_finish(trial);
    pass_turn(spec.party, first);
    evict(&squatters);
    trial_free(trial);
}

/* Freeing a communicator is collective, so here nobody takes turns. */
static void run_with_freed_comm(Spec spec)
{
    MPI_Comm comm;
    MTEST_CALL(MPI_Comm_dup(spec.party->comm, &comm));
    Party party = party_of(comm);
    spec.party = &party;
    Trial *trial = trial_of(spec);
    trial_start(trial);
    MTEST_CALL(MPI_Comm_free(&comm));
    trial_finish(trial);
    trial_free(trial);
    party_free(&party);
}

/* The request may also be freed without ever a start. */
static void leave_unstarted(Spec spec)
{
    Trial *trial = trial_of(spec);
    if (!trial->model.spec.loaded_early)
        MTEST_CHECK_POISON(trial->model.receive.memory, trial->model.receive.size,
                           "MPI-5.0 6.13: a persistent request does nothing until it is started");
    trial_free(trial);
}

static void check_inactive(Spec spec, bool used)
{
    static const char rule[] =
        "MPI-5.0 6.13: a request is inactive before a start and after completion";
    Trial *trial = trial_of(spec);
    int complete = 0, index = 0;
    if (used) {
        trial_start(trial);
        trial_finish(trial);
    }
    MTEST_CALL(MPI_Testany(1, &trial->request, &index, &complete, MPI_STATUS_IGNORE));
    MTEST_CHECK(complete, rule);
    MTEST_CHECK_INT(index, MPI_UNDEFINED, rule);
    complete = 0;
    MTEST_CALL(MPI_Test(&trial->request, &complete, MPI_STATUS_IGNORE));
    MTEST_CHECK(complete, rule);
    MTEST_CHECK(trial->request != MPI_REQUEST_NULL, rule);
    trial_free(trial);
}

typedef enum {
    TURNS,
    OP_FREED,
    TYPES_FREED,
    UNSTARTED,
    INACTIVE_BEFORE,
    INACTIVE_AFTER,
    COMM_FREED,
    SCENES
} Scene;

static void play(Scene scene, Function function)
{
    MTestRandom random = function_random(function, scene);
    Setting setting = setting_at(function.kind, MTest_RandomInt(&random, 0, 5));
    Spec spec = draw_spec(function, setting, &random);
    bool reduces = kind_is(function.kind, REDUCES);
    if (setting != INTER)
        spec.party = stock(false, 0);
    if (scene == OP_FREED || scene == TYPES_FREED)
        draw_content(&spec, scene == OP_FREED ? 3 : reduces ? 5 : 1, &random);
    spec.spread = UNEVEN;
    if (scene == TURNS) {
        run_in_turns(spec, 0, spec.root);
        spec.leaves = RENDEZVOUS_LEAVES;
        run_in_turns(spec, 0, spec.root + 1);
    } else if (scene == COMM_FREED) {
        run_with_freed_comm(spec);
    } else if (scene == UNSTARTED) {
        leave_unstarted(spec);
    } else if (scene > UNSTARTED) {
        check_inactive(spec, scene == INACTIVE_AFTER);
    } else {
        run_in_turns(spec, scene == OP_FREED ? FREE_OP : FREE_TYPES,
                     MTest_RandomInt(&random, 0, 59));
    }
}

/* Freeing handles is the same for the large-count forms, which therefore only take turns. */
static void play_kinds(Scene scene, Form form)
{
    for (Kind kind = 0; kind <= BARRIER; kind++)
        for (int large = 0; large <= (scene == TURNS && kind != BARRIER); large++) {
            Function function = {kind, form, large};
            if (function_exists(function) && (scene != OP_FREED || kind_is(kind, REDUCES)))
                play(scene, function);
        }
}

int main(int argc, char **argv)
{
    static const char *const scenes[] = {
        "in turns",          "operation freed",           "datatypes freed",   "never started",
        "inactive at first", "inactive after completion", "communicator freed"};
    survey_begin(&argc, &argv);
    end_at_first_failure();
    for (Scene scene = 0; scene < SCENES; scene++)
        for (Form form = scene >= UNSTARTED && scene <= INACTIVE_AFTER ? PERSISTENT : NONBLOCKING;
             form < FORMS; form++)
            if (MTest_Case("%s, %s", form == PERSISTENT ? "persistent" : "nonblocking",
                           scenes[scene]) &&
                function_needed((Function){BCAST, form, false}) &&
                (form != PERSISTENT || (scene != OP_FREED && scene != TYPES_FREED) ||
                 MTest_Needs("freeing what a persistent collective uses", 4, 0)))
                play_kinds(scene, form);
    return survey_end();
}
