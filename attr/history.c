/* Random histories of keys, objects and attributes, checked against the model.
 *
 * A step names its object and key by slot, and does nothing where it would be erroneous, so any
 * selection of steps is a correct program. */
#include "subjects.h"

static const char rule[] = "MPI-5.0 7.7: an object holds what was set on it or copied to it";

enum { OBJECT_SLOTS = 3, KEY_SLOTS = 4 };

/* From OPEN on they are collective. */
typedef enum { CREATE_KEY, FREE_KEY, SET, DELETE, OPEN, DUPLICATE, DERIVE, USE, FREE } Action;

static const Action deck[] = {CREATE_KEY, CREATE_KEY, CREATE_KEY, FREE_KEY, SET,  SET,
                              SET,        SET,        SET,        SET,      SET,  SET,
                              DELETE,     DELETE,     DELETE,     OPEN,     OPEN, DUPLICATE,
                              DUPLICATE,  DUPLICATE,  DERIVE,     USE,      FREE};

/* What is read around a step. Reading it all every time would refresh whatever a library remembers
 * of its last answer, and finish whatever it has put off. */
typedef enum { READ_NOTHING, READ_OWN, READ_ALL } Reading;

typedef struct {
    Action action;
    const Subject *subject;
    int object, target, key, calls;
    /* Of a local step: the ranks that leave it out, as bits for rank mod 8. */
    unsigned absent;
    /* An index of an awkward value, or beyond those for a fresh one. */
    int value;
    Reading reading;
    bool may_overwrite;
    Copy copy;
    Delete delete;
    Duplication how;
} Step;

typedef struct {
    Object *objects[OBJECT_SLOTS];
    Key *keys[KEY_SLOTS];
    /* A nonblocking duplication, which the next collective step completes, and its slot. */
    Object *pending, **destination;
} Slots;

typedef struct {
    const char *name;
    /* CLASS_COUNT stands for all of them. */
    Class class;
    /* Whether window and datatype attributes are overwritten even beside one with a higher key,
     * which some libraries get wrong. */
    bool overwrites;
    /* What the objects must be. An attribute that is lost on a predefined one outlasts its case. */
    unsigned needs;
    /* Windows take long to make, so they get fewer steps. */
    int histories, length;
} Family;

static void *value_of(const Step *step)
{
    return step->value < AWKWARD_VALUE_COUNT ? awkward_value(step->value) : fresh_value();
}

static void take_local(const Step *step, Slots *slots)
{
    Object *object = slots->objects[step->object];
    Key *key = slots->keys[step->key];
    bool usable = key && !key->freed, present = object && key && has_attribute(object, key);
    if (step->action == CREATE_KEY && !usable)
        slots->keys[step->key] =
            create_key_with_state(step->subject->class, step->copy, step->delete, value_of(step));
    else if (step->action == FREE_KEY && usable)
        free_key(key);
    else if (step->action == SET && object && usable &&
             (step->may_overwrite || !present || !has_higher_key(object, key)))
        set_attribute(object, key, value_of(step));
    else if (step->action == DELETE && present)
        delete_attribute(object, key);
}

static void replace(Object **slot, Object *object)
{
    if (*slot && !(*slot)->predefined)
        free_object(*slot);
    *slot = object;
}

static void complete_pending(Slots *slots)
{
    if (!slots->pending)
        return;
    finish_duplicate(slots->pending);
    replace(slots->destination, slots->pending);
    slots->pending = NULL;
}

static void take_collective(const Step *step, Slots *slots)
{
    Object **slot = &slots->objects[step->object], **target = &slots->objects[step->target];
    Class class = step->subject->class;
    if (step->action == OPEN && !*slot)
        *slot = open_subject(step->subject);
    if (!*slot)
        return;
    if (step->action == DUPLICATE && can_duplicate(class, step->how)) {
        slots->pending = start_duplicate(*slot, step->how);
        slots->destination = target;
        if (step->how < IDUP)
            complete_pending(slots);
    } else if (step->action == DERIVE && class != WINDOW) {
        replace(target, derive_object(*slot));
    } else if (step->action == USE) {
        use_object(*slot);
    } else if (step->action == FREE) {
        replace(slot, NULL);
    }
}

static void read_own(const Step *step, const Slots *slots)
{
    const Object *object = slots->objects[step->object];
    const Key *key = slots->keys[step->key];
    if (step->reading != READ_NOTHING && object && key && !key->freed)
        check_attribute(object, key, rule);
}

static void run(const void *steps, size_t count, void *context)
{
    Slots slots[CLASS_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        const Step *step = (const Step *)steps + i;
        Slots *own = &slots[step->subject->class];
        MTest_Detail("history %d, step %zu", *(int *)context, i + 1);
        if (step->action >= OPEN)
            complete_pending(&slots[COMM]);
        use_comm_calls(&comm_calls[step->calls]);
        read_own(step, own);
        if (step->action >= OPEN)
            take_collective(step, own);
        else if (!(step->absent >> MTest_Rank() % 8 & 1))
            take_local(step, own);
        read_own(step, own);
        if (step->reading == READ_ALL)
            check_attributes(rule);
    }
    complete_pending(&slots[COMM]);
    MTest_Detail("history %d, freeing what is left", *(int *)context);
    clean_up();
}

static void describe(const void *any, char *text, size_t size, void *context)
{
    const char *const classes[] = {"communicator", "window", "datatype"};
    const char *const copies[] = {"keeping", "changing", "declining", "DUP_FN", "NULL_COPY_FN"};
    const Step *step = any;
    char object = 'A' + step->object, value[24] = "a fresh value", action[120], ranks[48] = "";
    Class class = step->subject->class;
    (void)context;
    if (step->value < AWKWARD_VALUE_COUNT)
        snprintf(value, sizeof value, "%p", awkward_value(step->value));
    if (step->action < OPEN && step->absent)
        snprintf(ranks, sizeof ranks, ", not on the ranks of mask %#x", step->absent);
    switch (step->action) {
    case CREATE_KEY:
        snprintf(action, sizeof action, "create key %d with %s copy, %s delete and state %s",
                 step->key, copies[step->copy],
                 step->delete == DELETE_OWN ? "own" : "NULL_DELETE_FN", value);
        break;
    case FREE_KEY:
        snprintf(action, sizeof action, "free key %d", step->key);
        break;
    case SET:
        snprintf(action, sizeof action, "set key %d of %c to %s%s", step->key, object, value,
                 step->may_overwrite ? "" : ", unless it is set beside a higher key");
        break;
    case DELETE:
        snprintf(action, sizeof action, "delete key %d of %c", step->key, object);
        break;
    case OPEN:
        snprintf(action, sizeof action, "%c = %s", object, step->subject->name);
        break;
    case DUPLICATE:
        snprintf(action, sizeof action, "%c = %s of %c, freeing what it was", 'A' + step->target,
                 duplication_names[step->how], object);
        break;
    case DERIVE:
        snprintf(action, sizeof action, "%c = derived from %c, freeing what it was",
                 'A' + step->target, object);
        break;
    case USE:
        snprintf(action, sizeof action, "use %c", object);
        break;
    default:
        snprintf(action, sizeof action, "free %c", object);
    }
    snprintf(text, size, "%s, %s calls: %s%s", classes[class],
             class == COMM ? comm_calls[step->calls].name : "current", action, ranks);
}

static const Subject *draw_subject(MTestRandom *random, const Family *family)
{
    int count = 0;
    while (subjects[count].name)
        count++;
    for (;;) {
        const Subject *subject = &subjects[MTest_RandomInt(random, 0, count - 1)];
        if ((family->class == CLASS_COUNT || subject->class == family->class) &&
            subject_is(subject, family->needs))
            return subject;
    }
}

static Step draw_step(MTestRandom *random, const Family *family, const Step *previous)
{
    Step step;
    step.action = deck[MTest_RandomInt(random, 0, MTEST_COUNT(deck) - 1)];
    step.subject = draw_subject(random, family);
    step.may_overwrite = family->overwrites || step.subject->class == COMM;
    step.object = MTest_RandomInt(random, 0, OBJECT_SLOTS - 1);
    step.target = MTest_RandomInt(random, 0, OBJECT_SLOTS - 1);
    step.key = MTest_RandomInt(random, 0, KEY_SLOTS - 1);
    step.calls = MTest_RandomInt(random, 0, COMM_CALLS_COUNT - 1);
    step.absent = MTest_RandomInt(random, 0, 3) ? 0 : MTest_RandomInt(random, 1, 255);
    step.value = MTest_RandomInt(random, 0, 3 * AWKWARD_VALUE_COUNT);
    step.copy = MTest_RandomInt(random, 0, COPY_COUNT - 1);
    step.delete = MTest_RandomInt(random, 0, 3) ? DELETE_OWN : NULL_DELETE_FN;
    step.how =
        step.subject->class == COMM ? MTest_RandomInt(random, 0, DUPLICATION_COUNT - 1) : DUP;
    step.reading = MTest_RandomInt(random, READ_NOTHING, READ_ALL);
    /* Faults show where calls meet at one attribute. */
    if (previous && MTest_RandomInt(random, 0, 2) == 0) {
        step.object = previous->action == DUPLICATE ? previous->target : previous->object;
        step.key = previous->key;
    }
    return step;
}

static void try_histories(const Family *family, size_t stream)
{
    Step *steps = MTest_Zeroed(family->length, sizeof *steps);
    MTestRandom random = MTest_Random(stream);
    for (int history = 1; history <= family->histories; history++) {
        MTestProgram program = {steps, family->length, sizeof *steps, run, describe, &history};
        for (int i = 0; i < family->length; i++)
            steps[i] = draw_step(&random, family, i > 0 ? &steps[i - 1] : NULL);
        if (!MTest_RunProgram(&program))
            break;
    }
    free(steps);
}

int main(int argc, char **argv)
{
    const Family families[] = {
        {"communicators", COMM, true, ANY, 10, 250},
        {"windows", WINDOW, false, ANY, 3, 250},
        {"datatypes", DATATYPE, false, ANY, 30, 250},
        {"all together", CLASS_COUNT, false, ANY, 1, 600},
        {"windows with overwriting", WINDOW, true, FREEABLE, 2, 150},
        {"datatypes with overwriting", DATATYPE, true, FREEABLE, 12, 250},
    };
    start_subjects(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(families); i++)
        if (MTest_Case("%s", families[i].name))
            try_histories(&families[i], i);
    return finish_subjects();
}
