/* Generated histories of handlers and objects, against a model that knows only which function each
 * handle and object stands for. A miscounted reference shows when a later handler takes the place
 * of one that was deallocated too early. */
#include "objects.h"

static const char rule[] = "MPI-5.0 9.3: an object keeps its handler until another is attached";

enum { OBJECTS = 4, HANDLES = 3, STEPS = 150, PROGRAMS = 4 };

/* What a handler is: below FUNCTIONS, the user's function of that number. */
enum { RETURNS = FUNCTIONS, IS_FATAL, NO_HANDLER };

typedef enum { CREATE, FREE, ATTACH, ATTACH_PREDEFINED, RETRIEVE, REPLACE, ACTIONS } Action;

typedef struct {
    Action action;
    int object, handle, choice;
} Step;

typedef struct {
    const char *name;
    Kind kind;
    /* So many objects come first: MPI_COMM_WORLD and MPI_COMM_SELF, or MPI_FILE_NULL. */
    int permanent;
} Scenario;

typedef struct {
    Scenario scenario;
    Object objects[OBJECTS];
    int attached[OBJECTS];
    MPI_Errhandler handles[HANDLES];
    int held[HANDLES];
} State;

static MPI_Errhandler predefined(int which)
{
    return which == RETURNS ? MPI_ERRORS_RETURN : MPI_ERRORS_ARE_FATAL;
}

static void release(State *state, int handle)
{
    if (state->held[handle] != NO_HANDLER)
        free_handler(&state->handles[handle]);
    state->held[handle] = NO_HANDLER;
}

/* Only a communicator has a choice of `parent`. Returns the handler that it must start with. */
static int make(const State *state, int parent, Object *object)
{
    const Kind kind = state->scenario.kind;
    *object =
        make_object(kind, kind == COMMUNICATOR ? state->objects[parent].comm : MPI_COMM_WORLD);
    switch (kind) {
    case COMMUNICATOR:
        /* Before MPI 4.1, inheriting it is only advice. */
        if (!MTest_Claims(4, 1)) {
            MPI_Errhandler inherited = get_handler(state->objects[parent]);
            set_handler(*object, inherited);
            free_handler(&inherited);
        }
        return state->attached[parent];
    case OPEN_FILE:
        return state->scenario.permanent ? state->attached[0] : RETURNS;
    case WINDOW:
        return IS_FATAL;
    default:
        /* Another test sees to it that MPI_Session_init has done so. */
        set_handler(*object, MPI_ERRORS_RETURN);
        return RETURNS;
    }
}

static void take_step(State *state, Step step)
{
    Object *object = &state->objects[step.object], old = *object;
    int *attached = &state->attached[step.object], *held = &state->held[step.handle];
    if (step.action == CREATE || step.action == FREE || step.action == RETRIEVE)
        release(state, step.handle);

    if (step.action == CREATE) {
        *held = (step.choice + MTest_Rank()) % FUNCTIONS;
        state->handles[step.handle] = create_handler(state->scenario.kind, *held);
    } else if (step.action == RETRIEVE) {
        *held = *attached;
        state->handles[step.handle] = get_handler(*object);
    } else if (step.action == ATTACH && *held != NO_HANDLER) {
        *attached = *held;
        set_handler(*object, state->handles[step.handle]);
    } else if (step.action == ATTACH_PREDEFINED) {
        *attached = step.choice % 2 ? RETURNS : IS_FATAL;
        set_handler(*object, predefined(*attached));
    } else if (step.action == REPLACE && step.object >= state->scenario.permanent) {
        *attached = make(state, step.choice % OBJECTS, object);
        free_object(old);
    }
}

static void check_objects(const State *state)
{
    for (int i = 0; i < OBJECTS; i++) {
        Object object = state->objects[i];
        if (state->attached[i] >= FUNCTIONS)
            check_predefined(object, predefined(state->attached[i]), rule);
        else if (object.kind != OPEN_FILE || object.file != MPI_FILE_NULL)
            check_function(object, state->attached[i], rule);
    }
}

static void run(const void *steps, size_t count, void *context)
{
    const Scenario *scenario = context;
    State state = {.scenario = *scenario,
                   .objects = {COMM_OBJECT(MPI_COMM_WORLD), COMM_OBJECT(MPI_COMM_SELF)},
                   .attached = {IS_FATAL, IS_FATAL}};
    if (scenario->kind == OPEN_FILE) {
        state.objects[0] = FILE_OBJECT(MPI_FILE_NULL);
        state.attached[0] = RETURNS;
    }
    for (int i = scenario->permanent; i < OBJECTS; i++)
        state.attached[i] = make(&state, 0, &state.objects[i]);
    for (int i = 0; i < HANDLES; i++)
        state.held[i] = NO_HANDLER;

    for (size_t i = 0; i < count; i++) {
        MTest_Detail("step %zu", i + 1);
        take_step(&state, ((const Step *)steps)[i]);
        check_objects(&state);
    }
    for (int i = OBJECTS; i-- > 0;)
        free_object(state.objects[i]);
    for (int i = 0; i < HANDLES; i++)
        release(&state, i);
}

static void describe(const void *any_step, char *text, size_t size, void *context)
{
    static const char *const names[ACTIONS] = {"create",   "free",   "attach", "attach predefined",
                                               "retrieve", "replace"};
    const Step *step = any_step;
    (void)context;
    snprintf(text, size, "%s: object %d, handle %d, choice %d", names[step->action], step->object,
             step->handle, step->choice);
}

static void check_history(Scenario scenario, int stream)
{
    static const Action mix[] = {CREATE, CREATE, FREE,     FREE,     ATTACH,  ATTACH,
                                 ATTACH, ATTACH, RETRIEVE, RETRIEVE, REPLACE, ATTACH_PREDEFINED};
    MTestRandom random = MTest_Random(stream);
    Step steps[STEPS];
    for (int i = 0; i < STEPS; i++) {
        steps[i].action = mix[MTest_RandomInt(&random, 0, MTEST_COUNT(mix) - 1)];
        steps[i].object = MTest_RandomInt(&random, 0, OBJECTS - 1);
        steps[i].handle = MTest_RandomInt(&random, 0, HANDLES - 1);
        steps[i].choice = MTest_RandomInt(&random, 0, OBJECTS * FUNCTIONS - 1);
    }
    MTest_RunProgram(&(MTestProgram){steps, STEPS, sizeof *steps, run, describe, &scenario});
}

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {{"communicators", COMMUNICATOR, 2},
                                         {"windows", WINDOW, 0},
                                         {"files", OPEN_FILE, 0},
                                         {"sessions", SESSION, 0},
                                         {"files and their default", OPEN_FILE, 1}};
    start(&argc, &argv);
    for (int i = 0; i < (int)MTEST_COUNT(scenarios); i++)
        if (MTest_Case("%s", scenarios[i].name) && need_kind(scenarios[i].kind))
            for (int number = 0; number < PROGRAMS; number++)
                check_history(scenarios[i], i * PROGRAMS + number);
    return MTest_Done();
}
