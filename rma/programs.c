/* Random race-free RMA programs, with all calls under all kinds of synchronization, leave the
 * results and the memory that a sequential model predicts. */
#include "script.h"

enum { PROGRAMS_PER_CASE = 2, STEPS = 400, SHORT_AREA = 64, LONG_AREA = 5000 };

/* A case. MODES stands for a mixture. */
typedef struct {
    const char *name;
    Mode mode;
    /* The _all flushes also in epochs of MPI_Win_lock, where some libraries ignore them. */
    bool always_flushes_all;
    /* As in Script. */
    bool flushes_gets_locally;
} Style;

static const Style styles[] = {
    {"fence", MODE_FENCE, false, false},
    {"post", MODE_POST, false, false},
    {"shared locks", MODE_SHARED_LOCKS, false, false},
    {"one lock", MODE_ONE_LOCK, false, false},
    {"lock_all", MODE_LOCK_ALL, false, false},
    {"flush_all under locks", MODE_SHARED_LOCKS, true, false},
    {"gets under flush_local", MODE_LOCK_ALL, false, true},
    {"mixed", MODES, false, false},
};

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
    operation.values = area->values;
    operation.parties = STEPS + 1;
    step->operation = operation;
}

/* Steps tend to stay at one place, since faults show where calls meet. */
static void move(MTestRandom *random, const Script *script, Step *step)
{
    int last_rank = MTest_Size() - 1;
    if (!step->area || pick(random, 0, 3) == 0) {
        step->target = pick(random, 0, last_rank);
        step->area = &script->areas[pick(random, 0, (int)script->area_count - 1)];
        step->offset = step->area->offset + (size_t)pick(random, 0, 24) * step->area->type->extent /
                                                script_unit(step->target) *
                                                script_unit(step->target);
    }
    if (pick(random, 0, 3) == 0)
        step->origin = pick(random, 0, last_rank);
}

static void draw_steps(MTestRandom *random, const Script *script, const Style *style, Step *steps)
{
    Step step = {.mode = script->first_mode};
    MTestOp favourite = MTEST_SUM;
    for (int i = 0; i < STEPS; i++) {
        int odds = pick(random, 0, 99);
        bool passive = step.mode > MODE_POST;
        move(random, script, &step);
        step.stream = MTest_RandomBits(random);
        step.exclusive = pick(random, 0, 1);
        step.kind = odds < 2               ? STEP_EPOCH
                    : odds < 7             ? STEP_MEET
                    : odds < 35 && passive ? (StepKind)pick(random, STEP_FLUSH, STEP_KINDS - 1)
                                           : STEP_CALL;
        if (step.mode != MODE_LOCK_ALL && !style->always_flushes_all) {
            if (step.kind == STEP_FLUSH_ALL)
                step.kind = STEP_FLUSH;
            if (step.kind == STEP_FLUSH_LOCAL_ALL)
                step.kind = STEP_FLUSH_LOCAL;
        }
        if (step.kind == STEP_EPOCH && style->mode == MODES)
            step.mode = (Mode)pick(random, 0, MODES - 1);
        steps[i] = step;
        if (step.kind == STEP_CALL) {
            draw_call(random, &steps[i], favourite, passive);
            favourite = steps[i].operation.op;
        }
    }
}

static void run_programs(Script *script, const Style *style)
{
    MTestRandom random =
        MTest_Random((uint64_t)script->kind * MTEST_COUNT(styles) + (size_t)(style - styles));
    Step *steps = MTest_Zeroed(STEPS, sizeof *steps), *kept = MTest_Zeroed(STEPS, sizeof *kept);
    bool passed = true;
    script->flushes_gets_locally = style->flushes_gets_locally;
    for (int i = 0; passed && i < PROGRAMS_PER_CASE; i++) {
        script->first_mode = style->mode == MODES ? MODE_LOCK_ALL : style->mode;
        draw_steps(&random, script, style, steps);
        /* Shrinking drops steps, whose types must still be freed. */
        memcpy(kept, steps, STEPS * sizeof *steps);
        passed = MTest_RunProgram(
            &(MTestProgram){steps, STEPS, sizeof *steps, script_run, script_describe, script});
        for (int j = 0; j < STEPS; j++)
            operation_free(&kept[j].operation);
    }
    free(steps);
    free(kept);
}

static Area next_area(Script *script, MPI_Datatype type, int count, MTestOp values)
{
    Area area = {MTest_NamedType(MTest_Basic(type)), count, script->size, values};
    script->size += (size_t)(count * area.type->extent);
    script->area_count++;
    return area;
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    Area areas[8];
    Script script = {.areas = areas, .parties = STEPS + 1};
    areas[0] = next_area(&script, MPI_INT, SHORT_AREA, MTEST_SUM);
    areas[1] = next_area(&script, MPI_INT64_T, SHORT_AREA, MTEST_SUM);
    areas[2] = next_area(&script, MPI_FLOAT, SHORT_AREA, MTEST_SUM);
    areas[3] = next_area(&script, MPI_UINT32_T, SHORT_AREA, MTEST_BXOR);
    areas[4] = next_area(&script, MPI_INT16_T, SHORT_AREA, MTEST_BXOR);
    areas[5] = next_area(&script, MPI_C_BOOL, SHORT_AREA, MTEST_LXOR);
    areas[6] = next_area(&script, MPI_2INT, SHORT_AREA, MTEST_MAXLOC);
    areas[7] = next_area(&script, MPI_DOUBLE, LONG_AREA, MTEST_SUM);

    for (script.kind = 0; script.kind < WINDOW_KINDS; script.kind++)
        for (size_t i = 0; i < MTEST_COUNT(styles); i++)
            if (MTest_Case("%s, %s", styles[i].name, window_kind_name(script.kind)) &&
                window_kind_available(script.kind, MPI_COMM_WORLD))
                run_programs(&script, &styles[i]);

    for (size_t i = 0; i < script.area_count; i++)
        MTest_FreeType(areas[i].type);
    return MTest_Done();
}
