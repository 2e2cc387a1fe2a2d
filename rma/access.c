/* One RMA call of any kind, with a model of what it does. */
#include "access.h"

static const char put_rule[] = "MPI-5.0 12.3.1: a put moves data as a send and a receive would";
static const char get_rule[] = "MPI-5.0 12.3.2: a get copies the target buffer to the origin";
static const char accumulate_rule[] =
    "MPI-5.0 12.3.4: an accumulate applies the operation to each element of the target";
static const char fetch_rule[] =
    "MPI-5.0 12.3.4: the old target data is returned, and the operation is applied to it";
static const char swap_rule[] =
    "MPI-5.0 12.3.4: the old element is returned, and replaced only if it equals the compared one";
static const char input_rule[] = "MPI-5.0 2.3: a call does not change its input arguments";

const CallTraits call_traits[CALL_KINDS] = {
    {"MPI_Put", true, false, false, put_rule},
    {"MPI_Rput", true, false, true, put_rule},
    {"MPI_Get", false, true, false, get_rule},
    {"MPI_Rget", false, true, true, get_rule},
    {"MPI_Accumulate", true, false, false, accumulate_rule},
    {"MPI_Raccumulate", true, false, true, accumulate_rule},
    {"MPI_Get_accumulate", true, true, false, fetch_rule},
    {"MPI_Rget_accumulate", true, true, true, fetch_rule},
    {"MPI_Fetch_and_op", true, true, false, fetch_rule},
    {"MPI_Compare_and_swap", true, true, false, swap_rule},
};

bool call_takes(CallKind call, MTestOp op, const MTestBasic *basic)
{
    if (call == CALL_COMPARE_AND_SWAP)
        return op == MTEST_REPLACE && (basic->group & MTEST_SWAPPABLE);
    if (call < CALL_ACCUMULATE)
        return op == (call_traits[call].sends ? MTEST_REPLACE : MTEST_NO_OP);
    return MTest_OpTakes(op, basic) && (op != MTEST_NO_OP || call_traits[call].fetches);
}

MTestOp call_draw_op(CallKind call, const MTestBasic *basic, MTestRandom *random)
{
    for (;;) {
        MTestOp op = (MTestOp)MTest_RandomInt(random, 0, MTEST_OPS - 1);
        if (call_takes(call, op, basic) && !is_integer_logic(op, basic))
            return op;
    }
}

bool orders_unsigned(MTestOp op, const MTestBasic *basic)
{
    return (op == MTEST_MAX || op == MTEST_MIN) && basic->part->kind == MTEST_UNSIGNED;
}

bool is_integer_logic(MTestOp op, const MTestBasic *basic)
{
    if (op >= MTEST_BAND && op <= MTEST_BXOR)
        return basic->extent == 8;
    return op >= MTEST_LAND && op <= MTEST_LXOR && basic->group != MTEST_LOGICAL;
}

static bool is_dense(const MTestType *type)
{
    return type->recipe.constructor == MTEST_NAMED && type->size == type->extent;
}

bool is_scattered_request(const Operation *operation)
{
    const Shape *local = operation->call == CALL_RPUT ? &operation->origin : &operation->result;
    return (operation->call == CALL_RPUT || operation->call == CALL_RGET) &&
           (local->absolute || !is_dense(local->type) || !is_dense(operation->target.type));
}

Operation operation_plain(CallKind call, MTestOp op, const MTestBasic *basic, int count)
{
    Operation operation = {.call = call, .op = op, .values = op, .parties = 2};
    if (orders_unsigned(op, basic))
        operation.values = MTEST_SUM;
    operation.target = (Shape){MTest_NamedType(basic), count, false};
    if (call_traits[call].sends)
        operation.origin = (Shape){MTest_NamedType(basic), count, false};
    if (call_traits[call].fetches)
        operation.result = (Shape){MTest_NamedType(basic), count, false};
    return operation;
}

void shape_draw(Shape *shape, MTestRandom *random, const MTestTypeOptions *options)
{
    MTest_FreeType(shape->type);
    shape->type = MTest_RandomType(random, options);
    shape->count = (int)(options->entries / shape->type->entries);
}

void operation_describe(const Operation *operation, char *text, size_t size)
{
    const Shape *shapes[] = {&operation->target, &operation->origin, &operation->result};
    const char *const roles[] = {"target", "origin", "result"};
    bool has_op = operation->call >= CALL_ACCUMULATE && operation->call <= CALL_FETCH_AND_OP;
    snprintf(text, size, "%s%s%s%s", call_traits[operation->call].name,
             operation->large_count ? "_c" : "", has_op ? " " : "",
             has_op ? MTest_OpName(operation->op) : "");
    for (size_t i = 0; i < MTEST_COUNT(shapes); i++) {
        if (!shapes[i]->type)
            continue;
        size_t used = strlen(text);
        snprintf(text + used, size - used, ", %s%s %d x ", roles[i],
                 shapes[i]->absolute ? " at MPI_BOTTOM" : "", shapes[i]->count);
        used = strlen(text);
        MTest_DescribeType(shapes[i]->type, text + used, size - used);
    }
}

void operation_free(Operation *operation)
{
    MTest_FreeType(operation->origin.type);
    MTest_FreeType(operation->target.type);
    MTest_FreeType(operation->result.type);
}

/* Half of the comparisons succeed. The others fail by a single bit. */
static void model_swaps(Access *access, MTestRandom *random, MTestData *target)
{
    const MTestBasic *basic = target->type->recipe.basic;
    access->compare = MTest_CopyData(&access->expected);
    for (size_t at = 0; at < access->compare.size; at += basic->extent) {
        char *compare = access->compare.address + at;
        int bit = MTest_RandomInt(random, 0, 8 * (int)basic->extent - 1);
        if (basic->group == MTEST_LOGICAL)
            MTest_Draw(basic, MTEST_REPLACE, 1, random, compare);
        else if (MTest_RandomInt(random, 0, 1))
            compare[bit / 8] ^= (char)(1 << bit % 8);
        if (memcmp(compare, target->address + at, basic->extent) == 0)
            memcpy(target->address + at, access->origin.address + at, basic->extent);
    }
}

Access access_model(const Operation *operation, MTestRandom random, MTestData *target)
{
    Access access = {.operation = operation, .request = MPI_REQUEST_NULL};
    if (operation->result.type) {
        access.expected = MTest_Data(operation->result.type, operation->result.count);
        MTest_ReduceData(MTEST_REPLACE, target, &access.expected);
    }
    if (!operation->origin.type)
        return access;
    access.origin = MTest_Data(operation->origin.type, operation->origin.count);
    MTest_DrawData(&access.origin, operation->values, operation->parties, &random);
    if (operation->call == CALL_COMPARE_AND_SWAP)
        model_swaps(&access, &random, target);
    else
        MTest_ReduceData(operation->op, &access.origin, target);
    return access;
}

/* A buffer as a call sees it. */
typedef struct {
    void *address;
    int count;
    MPI_Datatype type;
} Buffer;

static MPI_Aint address_of(void *buffer)
{
    MPI_Aint address;
    MTEST_CALL(MPI_Get_address(buffer, &address));
    return address;
}

static MPI_Datatype commit(const Shape *shape, MPI_Aint place)
{
    if (!shape->type)
        return MPI_DATATYPE_NULL;
    MPI_Datatype relative = MTest_CommitType(shape->type), absolute;
    if (!shape->absolute)
        return relative;
    MTEST_CALL(MPI_Type_create_hindexed(1, &shape->count, &place, relative, &absolute));
    MTEST_CALL(MPI_Type_commit(&absolute));
    MTest_ReleaseType(shape->type, &relative);
    return absolute;
}

static Buffer buffer_of(const Shape *shape, void *address, MPI_Datatype type)
{
    if (!shape->type)
        return (Buffer){NULL, 0, type};
    return shape->absolute ? (Buffer){MPI_BOTTOM, 1, type} : (Buffer){address, shape->count, type};
}

static void release_types(Access *access)
{
    const Operation *operation = access->operation;
    const Shape *shapes[] = {&operation->origin, &operation->result, &operation->target};
    for (size_t i = 0; i < MTEST_COUNT(shapes) && access->has_types; i++) {
        if (shapes[i]->type && shapes[i]->absolute)
            MTEST_CALL(MPI_Type_free(&access->types[i]));
        else if (shapes[i]->type)
            MTest_ReleaseType(shapes[i]->type, &access->types[i]);
    }
    access->has_types = false;
}

#ifdef HAVE_MPI_PUT_C
#define EITHER(function, ...) (large ? function##_c(__VA_ARGS__) : function(__VA_ARGS__))
#else
#define EITHER(function, ...) ((void)large, function(__VA_ARGS__))
#endif
#define LOCAL(buffer) (buffer).address, (buffer).count, (buffer).type
#define REMOTE rank, disp, target.count, target.type

static int call_whole(Access *access, Buffer origin, Buffer result, Buffer target, int rank,
                      MPI_Aint disp, MPI_Win win)
{
    bool large = access->operation->large_count;
    MPI_Op op = MTest_OpHandle(access->operation->op);
    MPI_Request *request = &access->request;
    switch (access->operation->call) {
    case CALL_PUT:
        return EITHER(MPI_Put, LOCAL(origin), REMOTE, win);
    case CALL_RPUT:
        return EITHER(MPI_Rput, LOCAL(origin), REMOTE, win, request);
    case CALL_GET:
        return EITHER(MPI_Get, LOCAL(result), REMOTE, win);
    case CALL_RGET:
        return EITHER(MPI_Rget, LOCAL(result), REMOTE, win, request);
    case CALL_ACCUMULATE:
        return EITHER(MPI_Accumulate, LOCAL(origin), REMOTE, op, win);
    case CALL_RACCUMULATE:
        return EITHER(MPI_Raccumulate, LOCAL(origin), REMOTE, op, win, request);
    case CALL_GET_ACCUMULATE:
        return EITHER(MPI_Get_accumulate, LOCAL(origin), LOCAL(result), REMOTE, op, win);
    default:
        return EITHER(MPI_Rget_accumulate, LOCAL(origin), LOCAL(result), REMOTE, op, win, request);
    }
}

static void call_for_each(Access *access, const Window *w, int rank, size_t offset)
{
    const MTestBasic *basic = access->operation->target.type->recipe.basic;
    for (size_t at = 0; at < access->origin.size; at += basic->extent) {
        char *origin = access->given_origin.address + at, *result = access->result.address + at;
        MPI_Aint disp = window_disp(w, rank, offset + at);
        if (access->operation->call == CALL_FETCH_AND_OP)
            MTEST_CALL(MPI_Fetch_and_op(origin, result, basic->handle, rank, disp,
                                        MTest_OpHandle(access->operation->op), w->win));
        else
            MTEST_CALL(MPI_Compare_and_swap(origin, access->given_compare.address + at, result,
                                            basic->handle, rank, disp, w->win));
    }
}

void access_inherit(Access *access, Access *earlier)
{
    access->given_origin = earlier->given_origin;
    access->given_compare = earlier->given_compare;
    access->result = earlier->result;
    earlier->given_origin = earlier->given_compare = earlier->result = (MTestData){0};
    memcpy(access->types, earlier->types, sizeof access->types);
    access->has_types = earlier->has_types;
    earlier->has_types = false;
}

/* Makes the buffer like `model`, unless it was inherited. */
static void provide(MTestData *buffer, const MTestData *model, bool is_input)
{
    if (!model->type)
        return;
    if (!buffer->type)
        *buffer = MTest_Data(model->type, model->count);
    if (is_input)
        memcpy(buffer->memory, model->memory, model->size);
}

void access_start(Access *access, const Window *w, int target, size_t offset)
{
    const Operation *operation = access->operation;
    MPI_Datatype *types = access->types;
    access->pending = true;
    provide(&access->given_origin, &access->origin, true);
    provide(&access->given_compare, &access->compare, true);
    provide(&access->result, &access->expected, false);
    if (operation->call >= CALL_FETCH_AND_OP) {
        call_for_each(access, w, target, offset);
        return;
    }
    const MPI_Aint disp = window_disp(w, target, offset);
    if (!access->has_types) {
        types[0] = commit(&operation->origin, address_of(access->given_origin.address));
        types[1] = commit(&operation->result, address_of(access->result.address));
        types[2] = commit(&operation->target, disp);
        access->has_types = true;
    }
    int code =
        call_whole(access, buffer_of(&operation->origin, access->given_origin.address, types[0]),
                   buffer_of(&operation->result, access->result.address, types[1]),
                   buffer_of(&operation->target, NULL, types[2]), target,
                   operation->target.absolute ? 0 : disp, w->win);
    /* No abort, which a known crash of the case would hide. */
    MTEST_CHECK_INT(code, MPI_SUCCESS, call_traits[operation->call].rule);
    if (!operation->keeps_types)
        release_types(access);
}

/* A library that reads an input after it has declared the call complete now gets poison. */
static void retire_input(MTestData *given, MTestData *original)
{
    if (given->type) {
        MTEST_CHECK_BYTES(given->memory, original->memory, given->size, input_rule);
        MTest_Poison(given->memory, given->size);
    }
}

void access_end(Access *access)
{
    const CallTraits *call = &call_traits[access->operation->call];
    char *result = access->result.memory;
    if (call->has_request) {
        MTEST_CALL(MPI_Wait(&access->request, MPI_STATUS_IGNORE));
        MTEST_CHECK(access->request == MPI_REQUEST_NULL,
                    "MPI-5.0 12.3.5: RMA requests are not persistent");
    }
    if (result) {
        MTEST_CHECK_DATA(result, &access->expected, MTEST_REPLACE, call->rule);
        MTest_Poison(result, access->result.size);
    }
    retire_input(&access->given_origin, &access->origin);
    retire_input(&access->given_compare, &access->compare);
    access->pending = false;
}

void access_free(Access *access)
{
    MTestData *all[] = {&access->origin,       &access->compare,       &access->expected,
                        &access->given_origin, &access->given_compare, &access->result};
    release_types(access);
    for (size_t i = 0; i < MTEST_COUNT(all); i++)
        MTEST_FREE_DATA(*all[i], call_traits[access->operation->call].rule);
}
