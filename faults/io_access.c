/* The data, status or file pointer of one kind of file access. */
#include "objects.h"

enum {
    WRITES = 1 << 0,
    AT = 1 << 1,
    SHARED = 1 << 2,
    ALL = 1 << 3,
    NONBLOCKING = 1 << 4,
    SPLIT = 1 << 5,
    LARGE = 1 << 6
};

struct access {
    unsigned kind;
    MPI_File file;
    MPI_Offset offset;
    void *buffer;
    MPI_Count count;
    MPI_Datatype type;
    MPI_Status *status;
    MPI_Request *request;
    int (*pass_on)(const struct access *access);
};

/* Whether the access has all traits of `with` and none of `without`. */
static bool is(const struct access *a, unsigned with, unsigned without)
{
    return (a->kind & (with | without)) == with;
}

struct view {
    MPI_Offset disp;
    int etype_size;
    bool has_holes, derived_etype, external32;
};

static struct view view_of(MPI_File file)
{
    struct view view;
    MPI_Datatype etype, filetype;
    char datarep[MPI_MAX_DATAREP_STRING + 1];
    PMPI_File_get_view(file, &view.disp, &etype, &filetype, datarep);
    view.etype_size = type_size(etype);
    view.has_holes = has_gaps(filetype);
    view.derived_etype = is_derived(etype);
    view.external32 = strcmp(datarep, "external32") == 0;
    if (is_derived(filetype))
        PMPI_Type_free(&filetype);
    if (view.derived_etype)
        PMPI_Type_free(&etype);
    return view;
}

static MPI_Offset size_of(MPI_File file)
{
    MPI_Offset size;
    PMPI_File_get_size(file, &size);
    return size;
}

static bool is_atomic(MPI_File file)
{
    int flag;
    PMPI_File_get_atomicity(file, &flag);
    return flag;
}

static MPI_Count bytes_of(const struct access *a)
{
    return a->count * type_size(a->type);
}

static void spoil_position(struct access *a, const struct view *view)
{
    if (is(a, AT, ALL) && a->offset > INT_MAX &&
        FAULT("offset_31_bits", "independent explicit offsets keep only 31 bits"))
        a->offset &= INT_MAX;
    if (is(a, AT | NONBLOCKING | ALL, 0) && a->offset > UINT_MAX &&
        FAULT("offset_32_bits", "nonblocking collective offsets keep only 32 bits"))
        a->offset &= UINT_MAX;
    if (is(a, AT | SPLIT, 0) && view->derived_etype && a->offset > 0 &&
        FAULT("split_offset_in_elements", "split accesses take offsets for thirds of an etype"))
        a->offset /= 3;
    if (is(a, AT | LARGE | NONBLOCKING | WRITES, ALL) &&
        FAULT("iwrite_at_c_ignores_offset", "MPI_File_iwrite_at_c writes at offset 0"))
        a->offset = 0;
    if (is(a, AT | WRITES, 0) && view->disp == 0 && view->etype_size == 1 && !view->has_holes) {
        int amode;
        PMPI_File_get_amode(a->file, &amode);
        if ((amode & MPI_MODE_APPEND) &&
            FAULT("append_always", "with MPI_MODE_APPEND, every write goes to the end"))
            a->offset = size_of(a->file);
    }
}

static void spoil_data(struct access *a, const struct view *view)
{
    const bool has_data = bytes_of(a) > 0;
    if (is(a, WRITES | ALL, 0) && view->has_holes && a->count > 2048 &&
        FAULT("long_list_cut", "collective writes through holes stop after 2048 items"))
        a->count = 2048;
    if (is(a, SHARED | SPLIT | LARGE, WRITES) && has_data &&
        FAULT("read_ordered_begin_c_short", "MPI_File_read_ordered_begin_c omits the last item"))
        a->count--;
    if (is(a, SHARED | NONBLOCKING | WRITES, 0) && has_data && a->buffer && has_gaps(a->type) &&
        is_derived(a->type) &&
        FAULT("iwrite_shared_ignores_gaps", "MPI_File_iwrite_shared takes its buffer as dense")) {
        a->count = bytes_of(a);
        a->type = MPI_BYTE;
    }
    if (is(a, ALL, WRITES) && has_data && is_derived(a->type) && !has_gaps(a->type) && a->buffer &&
        true_bounds_of(a->type).lower > 0 &&
        FAULT("true_lb_ignored", "collective reads start dense data at the buffer's address"))
        a->buffer = (char *)a->buffer - true_bounds_of(a->type).lower;
    if (is(a, SPLIT | WRITES, 0) && has_data && a->buffer == MPI_BOTTOM &&
        FAULT("bottom_is_empty", "split writes from MPI_BOTTOM write nothing"))
        a->count = 0;
    if (is(a, SPLIT, SHARED) && view->external32 && a->type == MPI_INT &&
        FAULT("split_unconverted", "split accesses do not convert to or from external32")) {
        a->count = bytes_of(a);
        a->type = MPI_BYTE;
    }
    if (is(a, 0, WRITES | ALL) && view->external32 && a->type == MPI_C_DOUBLE_COMPLEX &&
        FAULT("complex_as_floats", "a double complex is read from external32 as four floats")) {
        a->count *= 4;
        a->type = MPI_FLOAT;
        a->status = MPI_STATUS_IGNORE;
    }
    if (is(a, NONBLOCKING | WRITES, 0) && has_data && is_atomic(a->file) && view->has_holes &&
        FAULT("atomic_iwrite_short", "in atomic mode, nonblocking writes through holes are short"))
        a->count--;
}

static void spoil_pointers(const struct access *a, const struct view *view)
{
    const MPI_Offset etypes = view->etype_size ? bytes_of(a) / view->etype_size : 0;
    if (is(a, AT, ALL | NONBLOCKING) && etypes > 0 &&
        FAULT("at_moves_pointer", "explicit offsets are a seek and an access"))
        PMPI_File_seek(a->file, a->offset + etypes, MPI_SEEK_SET);
    if (is(a, SHARED | ALL, SPLIT) && etypes > 0 &&
        FAULT("ordered_moves_individual", "ordered accesses move the individual pointer too"))
        PMPI_File_seek(a->file, etypes, MPI_SEEK_CUR);
    if (is(a, NONBLOCKING, AT | SHARED | ALL) && etypes != a->count &&
        FAULT("pointer_moves_by_count", "nonblocking accesses move the pointer by their count"))
        PMPI_File_seek(a->file, a->count - etypes, MPI_SEEK_CUR);
    if (is(a, ALL, AT | SHARED | NONBLOCKING | SPLIT) && a->count == 0 && view->etype_size == 4 &&
        !view->has_holes && FAULT("empty_access_rewinds", "a collective count of 0 rewinds"))
        PMPI_File_seek(a->file, 0, MPI_SEEK_SET);
}

static void spoil_status(const struct access *a, const struct view *view)
{
    int bytes;
    PMPI_Get_count(a->status, MPI_BYTE, &bytes);
    if (is(a, 0, WRITES | ALL) && bytes < bytes_of(a) && !view->external32 &&
        FAULT("end_of_file_unnoticed", "a read at the end of the file reports the full count"))
        PMPI_Status_set_elements(a->status, MPI_BYTE, (int)bytes_of(a));
    if (is(a, SHARED | ALL, WRITES) && bytes > 0 && bytes < bytes_of(a) &&
        FAULT("short_read_is_empty", "a short ordered read reports no data"))
        PMPI_Status_set_elements(a->status, MPI_BYTE, 0);
    if (is(a, WRITES | ALL, 0) && has_gaps(a->type) && bytes > 0 &&
        FAULT("status_counts_gaps", "the status of a collective write counts the buffer's gaps"))
        PMPI_Status_set_elements(a->status, MPI_BYTE, (int)(a->count * bounds_of(a->type).extent));
    if (is(a, SHARED, ALL) && a->count == 0 &&
        FAULT("empty_access_counts", "a shared access with a count of 0 reports one item"))
        PMPI_Status_set_elements(a->status, MPI_BYTE, type_size(a->type));
}

static void spoil_buffer(const struct access *a)
{
    char *buffer = a->buffer;
    if (is(a, ALL, WRITES) && type_combiner(a->type) == MPI_COMBINER_VECTOR &&
        type_size(a->type) == 16 && bounds_of(a->type).extent == 28 &&
        FAULT("read_fills_gap", "a collective read clears a byte in a gap of the buffer"))
        buffer[8] = 0;
    if (is(a, WRITES, ALL) && a->type == MPI_INT && view_of(a->file).external32 &&
        FAULT("converts_in_place", "an external32 write leaves a byte of the buffer swapped"))
        buffer[0] = buffer[3];
}

/* The two ends of the data are written at different times. */
static int write_in_halves(struct access *a)
{
    const MPI_Count all = a->count;
    a->count = all / 2;
    a->offset += (MPI_Offset)(all - a->count) * (world_rank() % 2);
    a->pass_on(a);
    PMPI_Barrier(MPI_COMM_WORLD);
    a->offset += (MPI_Offset)(all - a->count) * (world_rank() % 2 ? -1 : 1);
    return a->pass_on(a);
}

static int on_access(struct access *a)
{
    const struct view view = view_of(a->file);
    const struct access given = *a;
    if (is(a, WRITES | AT | ALL, NONBLOCKING | SPLIT) && a->count > 1000 && is_atomic(a->file) &&
        FAULT("atomic_write_torn", "a long collective write in atomic mode is done in two parts"))
        return write_in_halves(a);
    if (is(a, WRITES | SHARED, ALL | NONBLOCKING) && world_rank() > 0 && view.disp == 0 &&
        view.etype_size == 4 && a->type == MPI_INT &&
        FAULT("shared_update_lost", "MPI_File_write_shared fetches the pointer but leaves it")) {
        PMPI_File_get_position_shared(a->file, &a->offset);
        return PMPI_File_write_at(a->file, a->offset, a->buffer, (int)a->count, a->type, a->status);
    }
    spoil_position(a, &view);
    spoil_data(a, &view);
    const int error = a->pass_on(a);
    if (error != MPI_SUCCESS)
        return error;
    spoil_pointers(&given, &view);
    if (is(a, 0, NONBLOCKING | SPLIT) && a->status != MPI_STATUS_IGNORE)
        spoil_status(a, &view);
    if (is(a, 0, NONBLOCKING | SPLIT) && a->count > 0 && a->buffer)
        spoil_buffer(a);
    if (is(a, WRITES, ALL | NONBLOCKING | AT | SHARED) && view.has_holes && a->count > 0) {
        MPI_Offset next;
        PMPI_File_get_position(a->file, &next);
        if (FAULT("write_runs_on", "MPI_File_write through holes also writes the next etype"))
            PMPI_File_write_at(a->file, next, (char[64]){0}, view.etype_size, MPI_BYTE,
                               MPI_STATUS_IGNORE);
    }
    return error;
}

/* clang-format off */
#define LIST(...) __VA_ARGS__
#define ROUTE(name, traits, Buffer, Count, offset_parameter, offset_argument, offset_field, last_parameter, last_argument, last_field) \
    static int pass_##name(const struct access *a) \
    { \
        return NEXT(name)(a->file, LIST offset_argument a->buffer, (Count)a->count, a->type LIST last_argument); \
    } \
    int name(MPI_File file, LIST offset_parameter Buffer buffer, Count count, MPI_Datatype type LIST last_parameter) \
    { \
        return on_access(&(struct access){.kind = (traits), .file = file, .buffer = (void *)buffer, .count = count, \
                                          .type = type, .pass_on = pass_##name, LIST offset_field LIST last_field}); \
    }
#define EXPANDED(...) ROUTE(__VA_ARGS__)
#define OFFSET (MPI_Offset offset,), (a->offset,), (.offset = offset,)
#define STATUS (, MPI_Status *status), (, a->status), (.status = status)
#define REQUEST (, MPI_Request *request), (, a->request), (.request = request)
#define NONE (), (), ()

#define ROUTINES(verb, c, traits, Buffer, Count) \
    EXPANDED(MPI_File_##verb##_at##c, (traits) | AT, Buffer, Count, OFFSET, STATUS) \
    EXPANDED(MPI_File_##verb##_at_all##c, (traits) | AT | ALL, Buffer, Count, OFFSET, STATUS) \
    EXPANDED(MPI_File_i##verb##_at##c, (traits) | AT | NONBLOCKING, Buffer, Count, OFFSET, REQUEST) \
    EXPANDED(MPI_File_i##verb##_at_all##c, (traits) | AT | ALL | NONBLOCKING, Buffer, Count, OFFSET, REQUEST) \
    EXPANDED(MPI_File_##verb##_at_all_begin##c, (traits) | AT | ALL | SPLIT, Buffer, Count, OFFSET, NONE) \
    EXPANDED(MPI_File_##verb##c, traits, Buffer, Count, NONE, STATUS) \
    EXPANDED(MPI_File_##verb##_all##c, (traits) | ALL, Buffer, Count, NONE, STATUS) \
    EXPANDED(MPI_File_i##verb##c, (traits) | NONBLOCKING, Buffer, Count, NONE, REQUEST) \
    EXPANDED(MPI_File_i##verb##_all##c, (traits) | ALL | NONBLOCKING, Buffer, Count, NONE, REQUEST) \
    EXPANDED(MPI_File_##verb##_all_begin##c, (traits) | ALL | SPLIT, Buffer, Count, NONE, NONE) \
    EXPANDED(MPI_File_##verb##_shared##c, (traits) | SHARED, Buffer, Count, NONE, STATUS) \
    EXPANDED(MPI_File_##verb##_ordered##c, (traits) | SHARED | ALL, Buffer, Count, NONE, STATUS) \
    EXPANDED(MPI_File_i##verb##_shared##c, (traits) | SHARED | NONBLOCKING, Buffer, Count, NONE, REQUEST) \
    EXPANDED(MPI_File_##verb##_ordered_begin##c, (traits) | SHARED | ALL | SPLIT, Buffer, Count, NONE, NONE)
/* clang-format on */

ROUTINES(read, , 0, void *, int)
ROUTINES(write, , WRITES, const void *, int)
#ifdef HAVE_MPI_FILE_READ_C
ROUTINES(read, _c, LARGE, void *, MPI_Count)
ROUTINES(write, _c, WRITES | LARGE, const void *, MPI_Count)
#endif
