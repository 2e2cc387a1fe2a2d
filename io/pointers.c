/* Views and the file pointers in them: asking, seeking, and random programs on one handle. */
#include "calls.h"
#include "views.h"

enum { PLAIN, DERIVED_ETYPE, INNER_HOLES, TRAILING_HOLE, LEADING_HOLE, LOWER_BOUND, SHAPES };
static const char *const shape_names[SHAPES] = {"no holes",      "derived etype", "inner holes",
                                                "trailing hole", "leading hole",  "lower bound"};

static View shaped_view(int shape, MPI_Offset disp)
{
    MTestType *item = named(MPI_SHORT);
    switch (shape) {
    case PLAIN:
        return make_view(disp, named(MPI_SHORT), item);
    case DERIVED_ETYPE:
        return make_view(disp, contiguous(2, named(MPI_SHORT)), contiguous(3, contiguous(2, item)));
    case INNER_HOLES:
        return make_view(disp, named(MPI_SHORT), vector(3, 2, 4, item));
    case TRAILING_HOLE:
        return make_view(disp, named(MPI_SHORT), resized(0, 14, contiguous(3, item)));
    case LEADING_HOLE:
        return make_view(disp, named(MPI_SHORT), subarray(7, 3, 2, item));
    default:
        return make_view(disp, named(MPI_SHORT),
                         MTest_Type((MTestRecipe){MTEST_INDEXED, .count = 2, .lengths = {2, 1},
                                                  .displacements = {3, 7}, .inner = {item}}));
    }
}

/* Packs numbered bytes, which shows the type map and that the type is committed. */
static void check_returned_type(MPI_Datatype handle, const MTestType *type)
{
    static const char rule[] = "MPI-5.0 14.3: the types returned have the type maps of the view";
    int size = -1, position = 0;
    MPI_Aint lb = -1, extent = -1;
    MPI_Datatype expected = MTest_CommitType(type);
    if (!MTEST_CHECK(handle != MPI_DATATYPE_NULL, rule))
        return;
    MTEST_CALL(MPI_Type_size(handle, &size));
    MTEST_CALL(MPI_Type_get_extent(handle, &lb, &extent));
    if (MTEST_CHECK_INT(size, type->size, rule) && MTEST_CHECK_INT(lb, type->lb, rule) &&
        MTEST_CHECK_INT(extent, type->extent, rule)) {
        char bytes[128], got[128] = "", wanted[128] = "";
        MTest_Fill(bytes, sizeof bytes, 0, 0);
        MTEST_CALL(MPI_Pack(bytes, 1, handle, got, sizeof got, &position, MPI_COMM_SELF));
        position = 0;
        MTEST_CALL(MPI_Pack(bytes, 1, expected, wanted, sizeof got, &position, MPI_COMM_SELF));
        MTEST_CHECK_BYTES(got, wanted, sizeof got, rule);
    }
    MTest_ReleaseType(type, &expected);

    int integers, addresses, types, combiner;
    MTEST_CALL(MPI_Type_get_envelope(handle, &integers, &addresses, &types, &combiner));
    if (combiner != MPI_COMBINER_NAMED)
        MTEST_CALL(MPI_Type_free(&handle));
}

/* Twice, since freeing the first answer must leave the view whole. */
static void check_get_view(const File *file, const View *view, const char *representation)
{
    static const char rule[] = "MPI-5.0 14.3: MPI_File_get_view returns the current view";
    for (int i = 0; i < 2; i++) {
        MPI_Datatype etype = MPI_DATATYPE_NULL, filetype = MPI_DATATYPE_NULL;
        MPI_Offset disp = -1;
        char datarep[MPI_MAX_DATAREP_STRING + 1] = "";
        MTest_Poison(datarep, MPI_MAX_DATAREP_STRING);
        MTEST_CALL(MPI_File_get_view(file->handle, &disp, &etype, &filetype, datarep));
        MTEST_CHECK_INT(disp, view->disp, rule);
        MTEST_CHECK_STR(datarep, representation, rule);
        check_returned_type(etype, view->etype);
        check_returned_type(filetype, view->filetype);
    }
}

static void check_queries(int shape)
{
    File file = old_file(MPI_COMM_WORLD, 0);
    View first = plain_view(0, MPI_BYTE), view = shaped_view(shape, 5 + 3 * file.rank);
    open_file(&file, MPI_MODE_RDWR, NULL);
    check_get_view(&file, &first, "native");
    MTEST_CALL(MPI_File_seek(file.handle, 9, MPI_SEEK_SET));
    if (set_view(&file, &view, shape % 2 ? "external32" : "native")) {
        MTEST_CHECK_INT(get_position(&file), 0, "MPI-5.0 14.3: a new view resets the pointers");
        check_get_view(&file, &view, shape % 2 ? "external32" : "native");
        for (MPI_Offset offset = 0; offset < 20; offset++)
            MTEST_CHECK_INT(get_byte_offset(&file, offset), byte_position(&view, offset, 0),
                            "MPI-5.0 14.4.3: an offset is converted to the position of its etype");
    }
    close_file(&file);
    remove_file(&file);
    free_view(&first);
    free_view(&view);
}

static void check_seek(const File *file, bool shared, MPI_Offset offset, int whence,
                       MPI_Offset expected)
{
    static const char rule[] =
        "MPI-5.0 14.4.3, 14.4.4: a seek counts etypes from 0, the pointer or the end of file";
    const int code = (shared ? MPI_File_seek_shared : MPI_File_seek)(file->handle, offset, whence);
    MTEST_CALL(MPI_Barrier(file->comm));
    if (CHECK_SUCCESS(code, rule))
        MTEST_CHECK_INT(shared ? get_position_shared(file) : get_position(file), expected, rule);
    MTEST_CALL(MPI_Barrier(file->comm));
}

static void check_relative_seeks(int shape, bool shared)
{
    File file = old_file(MPI_COMM_WORLD, 40);
    View view = shaped_view(shape, 6);
    open_file(&file, MPI_MODE_RDONLY, NULL);
    for (int i = 0; i < 2 && set_view(&file, &view, "native"); i++) {
        check_seek(&file, shared, 0, MPI_SEEK_CUR, 0);
        for (MPI_Offset at = 0; at < 8; at++) {
            check_seek(&file, shared, at, MPI_SEEK_SET, at);
            check_seek(&file, shared, 29, MPI_SEEK_CUR, at + 29);
            check_seek(&file, shared, -28, MPI_SEEK_CUR, at + 1);
        }
        MTEST_CHECK_INT(shared ? get_position(&file) : get_position_shared(&file), 0,
                        "MPI-5.0 14.4.1: the two pointers do not affect each other");
    }
    close_file(&file);
    remove_file(&file);
    free_view(&view);
}

typedef enum { BETWEEN_ETYPES, WITHIN_ETYPE, BEFORE_VIEW, ENDS } End;

static void check_seeks_to_end(int shape, bool shared, End end)
{
    const MPI_Offset disp = 8;
    View view = shaped_view(shape, disp);
    const MPI_Offset step = view.etype->size;
    const MPI_Offset first = end == BEFORE_VIEW ? 0 : disp + (end == WITHIN_ETYPE);
    for (MPI_Offset size = first; size < (end == BEFORE_VIEW ? disp : disp + 24); size += step) {
        /* A seek that fails on one rank would leave the others waiting. */
        File file = old_file(end == BEFORE_VIEW ? MPI_COMM_SELF : MPI_COMM_WORLD, size);
        const MPI_Offset expected = end_of_file(&view, size);
        MTest_Detail("%s, %lld bytes", shape_names[shape], (long long)size);
        open_file(&file, MPI_MODE_RDONLY, NULL);
        if (set_view(&file, &view, "native")) {
            check_seek(&file, shared, 0, MPI_SEEK_END, expected);
            check_seek(&file, shared, 3, MPI_SEEK_END, expected + 3);
            check_seek(&file, shared, -expected, MPI_SEEK_END, 0);
        }
        close_file(&file);
        remove_file(&file);
    }
    free_view(&view);
}

/* Sections of different types, each placed by MPI_DISPLACEMENT_CURRENT. */
static void check_sequential(bool writes)
{
    static const char rule[] = "MPI-5.0 14.3: MPI_DISPLACEMENT_CURRENT is the shared pointer";
    const MPI_Datatype types[] = {MPI_BYTE, MPI_INT, MPI_SHORT};
    File file = old_file(MPI_COMM_WORLD, writes ? 0 : 64 * MTest_Size());
    unsigned char data[3][16], stored[16];
    MPI_Offset at[3], end = 0;
    size_t sizes[3];
    open_file(&file, MPI_MODE_SEQUENTIAL | (writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY), NULL);
    for (int i = 0; i < 3; i++) {
        sizes[i] = 3 * MTest_Basic(types[i])->extent;
        at[i] = end + file.rank * (MPI_Offset)sizes[i];
        end += file.ranks * (MPI_Offset)sizes[i];
        MTest_Fill(data[i], sizeof data[i], file.rank, i);
        Access access = {{SHARED, BLOCKING, true, writes, false},
                         file.handle,
                         .buffer = data[i],
                         .count = 3,
                         .type = types[i]};
        if (i == 0 || CHECK_SUCCESS(MPI_File_set_view(file.handle, MPI_DISPLACEMENT_CURRENT,
                                                      types[i], types[i], "native", MPI_INFO_NULL),
                                    rule))
            run_access(&access);
        MTEST_CALL(MPI_Barrier(file.comm));
    }
    close_file(&file);
    for (int i = 0; i < 3; i++) {
        load_bytes(&file, at[i], stored, sizes[i]);
        MTEST_CHECK_BYTES(data[i], stored, sizes[i], rule);
    }
    remove_file(&file);
}

/* Random programs. Each rank has a file to itself, which is long enough for all accesses. */

enum { FILE_SIZE = 4096, FARTHEST = 100, STEPS = 60, PROGRAMS = 12 };

typedef struct {
    enum { ACCESS, SEEK, NEW_VIEW } kind;
    int call, shape, number, count;
} Step;

typedef struct {
    File file;
    View view;
    MPI_Offset pointers[3]; /* by Positioning */
    unsigned char bytes[FILE_SIZE];
} Model;

static void access_step(Model *model, const Step *step, int round)
{
    static const char rule[] = "MPI-5.0 14.6.1: accesses through one handle are consistent";
    const Call call = call_at(step->call);
    unsigned char data[64];
    MPI_Offset *offset = &model->pointers[call.positioning];
    const MPI_Offset size = step->count * model->view.etype->size;
    if (call.positioning == EXPLICIT)
        *offset = step->number;
    if (!has_call(call) || *offset > FARTHEST)
        return;
    MTest_Fill(data, sizeof data, 0, round);
    Access access = {call, model->file.handle, *offset, data, size / 2, .type = MPI_SHORT};
    run_access(&access);
    for (MPI_Offset i = 0; i < size; i++) {
        unsigned char *byte = &model->bytes[byte_position(&model->view, *offset, i)];
        if (call.writes)
            *byte = data[i];
        else if (!MTEST_CHECK_INT(data[i], *byte, rule))
            break;
    }
    *offset += step->count;
}

static void run_step(Model *model, const Step *step, int round)
{
    if (step->kind == ACCESS)
        access_step(model, step, round);
    else if (step->kind == SEEK) {
        const bool shared = step->call % 2, relative = step->count % 2;
        MPI_Offset *pointer = &model->pointers[shared ? SHARED : INDIVIDUAL];
        check_seek(&model->file, shared, step->number - (relative ? *pointer : 0),
                   relative ? MPI_SEEK_CUR : MPI_SEEK_SET, step->number);
        *pointer = step->number;
    } else {
        free_view(&model->view);
        model->view = shaped_view(step->shape, step->number);
        set_view(&model->file, &model->view, "native");
        model->pointers[INDIVIDUAL] = model->pointers[SHARED] = 0;
    }
}

static void run_steps(const void *steps, size_t count, void *context)
{
    static const char rule[] = "MPI-5.0 14.4.1: a file pointer follows the calls that use it";
    Model model = {old_file(MPI_COMM_SELF, FILE_SIZE), .view = plain_view(0, MPI_SHORT)};
    unsigned char stored[FILE_SIZE];
    (void)context;
    load_bytes(&model.file, 0, model.bytes, FILE_SIZE);
    open_file(&model.file, MPI_MODE_RDWR, NULL);
    set_view(&model.file, &model.view, "native");
    for (size_t i = 0; i < count; i++) {
        run_step(&model, (const Step *)steps + i, (int)i);
        MTEST_CHECK_INT(get_position(&model.file), model.pointers[INDIVIDUAL], rule);
        MTEST_CHECK_INT(get_position_shared(&model.file), model.pointers[SHARED], rule);
    }
    close_file(&model.file);
    load_bytes(&model.file, 0, stored, FILE_SIZE);
    MTEST_CHECK_BYTES(stored, model.bytes, FILE_SIZE, "MPI-5.0 14.6.1: the last write stays");
    remove_file(&model.file);
    free_view(&model.view);
}

static void describe_step(const void *described, char *text, size_t size, void *context)
{
    const Step *step = described;
    (void)context;
    if (step->kind == ACCESS)
        snprintf(text, size, "%s of %d etypes (offset %d)", call_name(call_at(step->call)),
                 step->count, step->number);
    else if (step->kind == SEEK)
        snprintf(text, size, "seek%s to %d by %s", step->call % 2 ? "_shared" : "", step->number,
                 step->count % 2 ? "MPI_SEEK_CUR" : "MPI_SEEK_SET");
    else
        snprintf(text, size, "view at %d: %s", step->number, shape_names[step->shape]);
}

static void check_programs(int shapes)
{
    MTestRandom random = MTest_Random((uint64_t)shapes);
    Step steps[STEPS];
    for (int i = 0; i < PROGRAMS; i++) {
        for (Step *step = steps; step < steps + STEPS; step++) {
            const int lot = MTest_RandomInt(&random, 0, 9);
            step->kind = lot < 7 ? ACCESS : lot < 9 ? SEEK : NEW_VIEW;
            step->call = MTest_RandomInt(&random, 0, CALLS - 1);
            step->shape = MTest_RandomInt(&random, 0, shapes - 1);
            step->number = MTest_RandomInt(&random, 0, 30);
            step->count = MTest_RandomInt(&random, 0, 13);
        }
        MTestProgram program = {steps, STEPS, sizeof *steps, run_steps, describe_step, NULL};
        if (!MTest_RunProgram(&program))
            return;
    }
}

int main(int argc, char **argv)
{
    static const char *const ends[ENDS] = {"between etypes", "within an etype", "before the view"};
    if (!start_io(&argc, &argv))
        return MTest_Done();
    for (int shape = 0; shape < SHAPES; shape++) {
        if (MTest_Case("queries: %s", shape_names[shape]))
            check_queries(shape);
        for (int shared = 0; shared < 2; shared++) {
            const char *call = shared ? "seek_shared" : "seek";
            if (MTest_Case("%s: %s", call, shape_names[shape]))
                check_relative_seeks(shape, shared);
            for (End end = 0; end < ENDS; end++)
                if (MTest_Case("%s to an end %s: %s", call, ends[end], shape_names[shape]))
                    check_seeks_to_end(shape, shared, end);
        }
    }
    for (int writes = 0; writes < 2; writes++)
        if (MTest_Case("sequential %s", writes ? "writes" : "reads"))
            check_sequential(writes);
    if (MTest_Case("programs without holes"))
        check_programs(INNER_HOLES);
    if (MTest_Case("programs with holes"))
        check_programs(SHAPES);
    return MTest_Done();
}
