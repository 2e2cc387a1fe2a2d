/* Draws RMA programs. */
#include "script.h"

enum { STEPS = 500, SHORT_AREA = 64, LONG_AREA = 5000, LONGEST_LOOP = 8 };

static int pick(MTestRandom *random, int least, int most)
{
    return MTest_RandomInt(random, least, most);
}

/* Sums stay exact in the areas drawn for them. Products would not, and a logical operation has an
 * exact outcome only on a logical type. */
static bool suits(const Area *area, CallKind call, MTestOp op)
{
    const MTestBasic *basic = area->type->recipe.basic;
    if (op == MTEST_SUM || op == MTEST_PROD)
        return op == area->values && call_takes(call, op, basic);
    if (is_integer_logic(op, basic))
        return false;
    if (op >= MTEST_BAND && op <= MTEST_BXOR && area->values == MTEST_SUM)
        return false;
    /* Some libraries get these wrong; the sweep of predefined types has cases for them. */
    if (orders_unsigned(op, basic) || (call == CALL_COMPARE_AND_SWAP && basic->extent == 8))
        return false;
    return call_takes(call, op, basic);
}

/* Some libraries fail every get-accumulate with a derived type; derived.c has cases for them. */
static bool may_be_derived(CallKind call)
{
    return call < CALL_GET_ACCUMULATE;
}

/* Draws the type and count at the target, and returns whether the buffer then lies in the area. */
static bool draw_target(MTestRandom *random, const Step *step, Operation *operation,
                        const MTestTypeOptions *options)
{
    const Area *area = step->area;
    Shape *shape = &operation->target;
    MPI_Aint room = area->count * area->type->extent - (MPI_Aint)(step->offset - area->offset);
    if (may_be_derived(operation->call) && options->entries <= SHORT_AREA &&
        area->type->extent == area->type->alignment && pick(random, 0, 3) == 0)
        shape_draw(shape, random, options);
    MPI_Aint end =
        (shape->count - 1) * shape->type->extent + shape->type->true_lb + shape->type->true_extent;
    return end <= room;
}

static void draw_call(MTestRandom *random, Step *step, MTestOp favourite, bool passive)
{
    const Area *area = step->area;
    const MTestBasic *basic = area->type->recipe.basic;
    MTestTypeOptions options = {{basic}, .depth = 2, .features = MTEST_DISORDER};
    CallKind call;
    MTestOp op;
    Operation operation;
    do {
        call = (CallKind)pick(random, 0, CALL_KINDS - 1);
        op = pick(random, 0, 3) ? (MTestOp)pick(random, 0, MTEST_OPS - 1) : favourite;
    } while (!suits(area, call, op) || (call_traits[call].has_request && !passive));

    for (;;) {
        int most = pick(random, 0, 2) ? 12 : area->count;
        options.entries = call >= CALL_FETCH_AND_OP ? 1 : (size_t)pick(random, 1, most);
        /* A lone element past a round size breaks some libraries; long_arrays.c covers it. */
        if (options.entries > SHORT_AREA)
            options.entries |= 7;
        operation = operation_plain(call, op, basic, (int)options.entries);
        if (draw_target(random, step, &operation, &options))
            break;
        operation_free(&operation);
    }
    if (may_be_derived(call) && pick(random, 0, 3) == 0) {
        shape_draw(call_traits[call].sends ? &operation.origin : &operation.result, random,
                   &options);
    }
    operation.waits_late = is_scattered_request(&operation);
    operation.keeps_types = pick(random, 0, 1);
    operation.large_count = pick(random, 0, 3) == 0 && HAVE_LARGE_COUNTS;
    operation.values = area->values;
    operation.parties = STEPS + 1;
    step->operation = operation;
}

/* A program in the making. */
typedef struct {
    MTestRandom random;
    const Script *script;
    const Style *style;
    Step steps[STEPS];
    int count;
    /* Where the next step happens. */
    Step place;
    Mode modes[MOST_WINDOWS];
    MTestOp favourite;
} Draft;

/* Steps tend to stay at one place, since faults show where calls meet. */
static void move(MTestRandom *random, const Script *script, Step *step)
{
    int last_rank = MTest_Size() - 1;
    if (!step->area || pick(random, 0, 3) == 0) {
        step->target = pick(random, 0, last_rank);
        step->area = &script->areas[pick(random, 0, (int)script->area_count - 1)];
        size_t unit = script->windows > 1 ? LARGEST_UNIT : script_unit(step->target);
        step->offset = step->area->offset +
                       (size_t)pick(random, 0, 24) * step->area->type->extent / unit * unit;
    }
    if (pick(random, 0, 3) == 0)
        step->origin = pick(random, 0, last_rank);
    if (pick(random, 0, 3) == 0)
        step->window = pick(random, 0, script->windows - 1);
}

/* Returns the step as it was added, with new data, or null if the program is full. */
static Step *add(Draft *draft, Step step, StepKind kind)
{
    Mode mode = draft->modes[step.window];
    if (draft->count == STEPS)
        return NULL;
    if (mode != MODE_LOCK_ALL && !draft->style->always_flushes_all) {
        if (kind == STEP_FLUSH_ALL)
            kind = STEP_FLUSH;
        if (kind == STEP_FLUSH_LOCAL_ALL)
            kind = STEP_FLUSH_LOCAL;
    }
    step.kind = kind;
    step.stream = MTest_RandomBits(&draft->random);
    step.exclusive = pick(&draft->random, 0, 1);
    draft->steps[draft->count] = step;
    return &draft->steps[draft->count++];
}

/* The origin stays one process: each window starts with ranks one higher than the one before. */
static void to_next_window(Step *step, int windows)
{
    const int window = (step->window + 1) % windows, ranks = MTest_Size();
    step->origin = (step->origin + (ranks - 1) * step->window + window) % ranks;
    step->window = window;
}

/* Programs loop: the latest steps come again, with the same buffers and types, once their calls are
 * complete. Among several windows they may go to another window or target this time. */
static void loop(Draft *draft)
{
    MTestRandom *random = &draft->random;
    const int end = draft->count, first = end - pick(random, 1, LONGEST_LOOP);
    const int windows = draft->script->windows, ranks = MTest_Size();
    int change = windows > 1 ? pick(random, 0, 3) : 0;
    for (int i = first; i < end; i++)
        if (draft->steps[i].kind == STEP_CALL && draft->modes[draft->steps[i].window] > MODE_POST)
            add(draft,
                (Step){.window = draft->steps[i].window,
                       .origin = draft->steps[i].origin,
                       .target = draft->steps[i].target},
                STEP_FLUSH);
    if (draft->modes[draft->place.window] <= MODE_POST || pick(random, 0, 2) == 0)
        add(draft, draft->place, STEP_MEET);
    for (int i = first; i < end; i++) {
        Step step = draft->steps[i];
        step.repeats = true;
        if (change == 1)
            step.target = (step.target + 1) % ranks;
        if (change == 2)
            to_next_window(&step, windows);
        if (step.kind == STEP_CALL || step.kind >= STEP_FLUSH)
            add(draft, step, step.kind);
    }
}

static const Step *add_call(Draft *draft, Step place)
{
    Step *step = add(draft, place, STEP_CALL);
    if (step) {
        draw_call(&draft->random, step, draft->favourite, draft->modes[place.window] > MODE_POST);
        draft->favourite = step->operation.op;
    }
    return step;
}

/* Makes a call, turns to another target or window, flushes the first call, and has another rank
 * read what it left. A late call would otherwise seldom show before its epoch ends. */
static void confirm(Draft *draft)
{
    MTestRandom *random = &draft->random;
    Step place = draft->place, elsewhere = place;
    const Step *call = add_call(draft, place);
    if (draft->script->windows > 1)
        to_next_window(&elsewhere, draft->script->windows);
    else
        elsewhere.target = (place.target + 1) % MTest_Size();
    elsewhere.offset = elsewhere.area->offset;
    add_call(draft, elsewhere);
    add(draft, place, pick(random, 0, 2) ? STEP_FLUSH : STEP_FLUSH_ALL);
    add(draft, place, STEP_MEET);
    place.origin = (place.origin + 1) % MTest_Size();
    Step *read = add(draft, place, STEP_CALL);
    if (!read)
        return;
    const Shape *shape = &call->operation.target;
    int count = shape->type->recipe.constructor == MTEST_NAMED ? shape->count : 1;
    read->operation = operation_plain(CALL_GET, MTEST_NO_OP, place.area->type->recipe.basic, count);
    read->operation.values = place.area->values;
    read->operation.parties = STEPS + 1;
    /* The first origin must not go on, and complete its call by chance, before that is done. */
    add(draft, place, STEP_FLUSH);
    add(draft, place, STEP_MEET);
}

static void draw_step(Draft *draft)
{
    MTestRandom *random = &draft->random;
    Step *place = &draft->place;
    bool several = draft->script->windows > 1;
    int odds = pick(random, 0, 99);
    move(random, draft->script, place);
    Mode *mode = &draft->modes[place->window];
    if (odds < 2) {
        if (draft->style->mode == MODES)
            *mode = (Mode)pick(random, 0, MODES - 1);
        place->mode = *mode;
        add(draft, *place, several && pick(random, 0, 3) == 0 ? STEP_RENEW : STEP_EPOCH);
    } else if (odds < 5) {
        add(draft, *place, STEP_MEET);
    } else if (odds < 10 && draft->count >= LONGEST_LOOP) {
        loop(draft);
    } else if (odds < 20 && several) {
        place->aside = (Aside)pick(random, 0, pick(random, 0, 1) ? ASIDES - 1 : ASIDE_HINTS - 1);
        add(draft, *place, STEP_ASIDE);
    } else if (odds == 20 || odds == 21) {
        add(draft, *place, STEP_IDLE);
    } else if (odds >= 22 && odds < 27 && *mode > MODE_POST) {
        confirm(draft);
    } else if (odds >= 72 && *mode > MODE_POST) {
        add(draft, *place, (StepKind)pick(random, STEP_FLUSH, STEP_KINDS - 1));
    } else {
        add_call(draft, *place);
    }
}

static bool run_program(Script *script, const Style *style, uint64_t stream)
{
    Draft *draft = MTest_Zeroed(1, sizeof *draft);
    Step *steps = MTest_Zeroed(STEPS, sizeof *steps);
    draft->random = MTest_Random(stream);
    draft->script = script;
    draft->style = style;
    draft->favourite = MTEST_SUM;
    for (int i = 0; i < script->windows; i++)
        draft->modes[i] = script->first_modes[i] =
            style->mode == MODES ? (Mode)pick(&draft->random, 0, MODES - 1) : style->mode;
    while (draft->count < STEPS)
        draw_step(draft);
    /* Shrinking drops steps, whose types must still be freed. */
    memcpy(steps, draft->steps, sizeof draft->steps);
    bool passed = MTest_RunProgram(
        &(MTestProgram){steps, STEPS, sizeof *steps, script_run, script_describe, script});
    for (int i = 0; i < STEPS; i++)
        if (!draft->steps[i].repeats)
            operation_free(&draft->steps[i].operation);
    free(steps);
    free(draft);
    return passed;
}

static void run_case(Script *script, const Style *style)
{
    uint64_t stream = script->kind;
    for (const char *letter = style->name; *letter; letter++)
        stream = stream * 131 + (unsigned char)*letter;
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
        script->has_kind[kind] = !window_kind_obstacle(kind, MPI_COMM_WORLD);
    if (run_program(script, style, stream))
        run_program(script, style, ~stream);
}

static Area next_area(Script *script, MPI_Datatype type, int count, MTestOp values)
{
    Area area = {MTest_NamedType(MTest_Basic(type)), count, script->size, values};
    script->size += (size_t)(count * area.type->extent);
    script->area_count++;
    return area;
}

void run_drawn_programs(const Style *style)
{
    Area areas[8];
    Script script = {.areas = areas,
                     .parties = STEPS + 1,
                     .windows = style->several_windows ? MOST_WINDOWS : 1,
                     .flushes_gets_locally = style->flushes_gets_locally};
    areas[0] = next_area(&script, MPI_INT, SHORT_AREA, MTEST_SUM);
    areas[1] = next_area(&script, MPI_INT64_T, SHORT_AREA, MTEST_SUM);
    areas[2] = next_area(&script, MPI_FLOAT, SHORT_AREA, MTEST_SUM);
    areas[3] = next_area(&script, MPI_UINT32_T, SHORT_AREA, MTEST_BXOR);
    areas[4] = next_area(&script, MPI_INT16_T, SHORT_AREA, MTEST_BXOR);
    areas[5] = next_area(&script, MPI_C_BOOL, SHORT_AREA, MTEST_LXOR);
    areas[6] = next_area(&script, MPI_2INT, SHORT_AREA, MTEST_MAXLOC);
    areas[7] = next_area(&script, MPI_DOUBLE, LONG_AREA, MTEST_SUM);

    for (script.kind = 0; script.kind < WINDOW_KINDS; script.kind++)
        if (MTest_Case("%s, %s", style->name, window_kind_name(script.kind)) &&
            window_kind_available(script.kind, MPI_COMM_WORLD))
            run_case(&script, style);

    for (size_t i = 0; i < script.area_count; i++)
        MTest_FreeType(areas[i].type);
}
