/* Generated histories of several info objects, each checked whole after every step. */
#include "model.h"

enum { OBJECTS = 3, STEPS = 120 };

typedef enum { SET, DELETE, READ, DUPLICATE, RENEW, ACTIONS } Action;

typedef struct {
    Action action;
    int object, key;
    /* The length of the value, the room for it, or the object to duplicate. */
    int amount;
} Step;

/* Keys that a careless comparison or hash confuses. The long ones differ in their last letter. */
static const char *key_name(int number)
{
    static const char *const names[] = {"a",   "A",   "ab",   "ba",      "aB",
                                        "abc", "a b", "wdir", "no_locks"};
    static char long_key[LONGEST_KEY + 1];
    if (number < (int)MTEST_COUNT(names))
        return names[number];
    spell(long_key, LONGEST_KEY, 0)[LONGEST_KEY - 1] = (char)('A' + number);
    return long_key;
}
enum { KEYS = 12 };

/* Where the objects come from. */
typedef struct {
    Model (*make)(void);
} Origin;

static void take_step(Model *models, const Origin *origin, Step step)
{
    char value[LONGEST_VALUE + 1];
    const char *key = key_name(step.key);
    Model *model = &models[step.object];
    if (step.action == SET) {
        set(model, key, spell(value, step.amount, step.key + step.amount));
    } else if (step.action == DELETE) {
        delete_key(model, key);
    } else if (step.action == READ) {
        if (has_get_string())
            check_get_string(model, key, step.amount - 1);
    } else {
        Model old = *model;
        *model = step.action == RENEW ? origin->make() : duplicate(&models[step.amount % OBJECTS]);
        destroy(&old);
    }
    check_key(model, key);
}

static void run(const void *steps, size_t count, void *context)
{
    const Origin *origin = context;
    Model models[OBJECTS];
    for (int i = 0; i < OBJECTS; i++)
        models[i] = origin->make();
    for (size_t step = 0; step < count; step++) {
        MTest_Detail("step %zu", step + 1);
        take_step(models, origin, ((const Step *)steps)[step]);
        for (int i = 0; i < OBJECTS; i++)
            check_all(&models[i]);
    }
    for (int i = 0; i < OBJECTS; i++)
        destroy(&models[i]);
}

static void describe(const void *any_step, char *text, size_t size, void *context)
{
    static const char *const names[ACTIONS] = {"set", "delete", "read", "duplicate", "renew"};
    const Step *step = any_step;
    (void)context;
    snprintf(text, size, "%s: object %d, key \"%s\", amount %d", names[step->action], step->object,
             key_name(step->key), step->amount);
}

static void check_history(Origin origin, int stream)
{
    MTestRandom random = MTest_Random(stream);
    Step steps[STEPS];
    for (int i = 0; i < STEPS; i++) {
        int odds = MTest_RandomInt(&random, 0, 39);
        int longest = MTest_RandomInt(&random, 0, 7) && LONGEST_VALUE > 12 ? 12 : LONGEST_VALUE;
        steps[i].action = odds < 19   ? SET
                          : odds < 31 ? DELETE
                          : odds < 36 ? READ
                          : odds < 39 ? DUPLICATE
                                      : RENEW;
        steps[i].object = MTest_RandomInt(&random, 0, OBJECTS - 1);
        steps[i].key = MTest_RandomInt(&random, 0, KEYS - 1);
        steps[i].amount = MTest_RandomInt(&random, 1, longest);
    }
    MTest_RunProgram(&(MTestProgram){steps, STEPS, sizeof *steps, run, describe, &origin});
}

static Model copy_of_environment(void)
{
    MPI_Info info = MPI_INFO_NULL;
    MTEST_CALL(MPI_Info_dup(MPI_INFO_ENV, &info));
    return adopt(info);
}

static Model hints_of_world(void)
{
    MPI_Info info = MPI_INFO_NULL;
    MTEST_CALL(MPI_Comm_get_info(MPI_COMM_WORLD, &info));
    return adopt(info);
}

#ifdef HAVE_MPI_INFO_CREATE_ENV
static int word_count;
static char **words;

static Model new_environment(void)
{
    MPI_Info info = MPI_INFO_NULL;
    MTEST_CALL(MPI_Info_create_env(word_count, words, &info));
    return adopt(info);
}
#endif

static void check_origin(Model (*make)(void), int first_stream, int programs)
{
    for (int i = 0; i < programs; i++)
        check_history((Origin){make}, first_stream + i);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (MTest_Case("from MPI_Info_create"))
        check_origin(create, 0, 12);
    if (MTest_Case("from a duplicate of MPI_INFO_ENV"))
        check_origin(copy_of_environment, 100, 2);
    if (MTest_Case("from MPI_Comm_get_info"))
        check_origin(hints_of_world, 200, 2);
    if (MTest_Case("from MPI_Info_create_env") && MTest_Needs("MPI_Info_create_env", 4, 0)) {
#ifdef HAVE_MPI_INFO_CREATE_ENV
        word_count = argc;
        words = argv;
        check_origin(new_environment, 300, 2);
#else
        MTest_Missing("MPI_Info_create_env", 4, 0);
#endif
    }
    return MTest_Done();
}
