/* The calls of the datatypes chapter, in their plain and large-count forms. */
#include "calls.h"

#ifdef HAVE_MPI_TYPE_CONTIGUOUS_C
#define CALL_LARGE(call) MTEST_CALL(call)
#else
#define CALL_LARGE(call) abort()
#endif

const char *form_suffix(Form form)
{
    return form == PLAIN ? "" : form == LARGE ? "_c" : "_x";
}

bool require_form(Form form)
{
    if (form != LARGE || FORMS == 2)
        return true;
    MTest_Missing("MPI_Type_contiguous_c", 4, 0);
    return false;
}

bool next_query_form(Form *form)
{
    if (*form == X_FORM)
        return false;
    *form = *form == PLAIN && FORMS == 2 ? LARGE : X_FORM;
    return true;
}

Envelope plain_envelope(const Call *call)
{
    MPI_Count n = call->numbers[call->constructor == MTEST_DARRAY ? 2 : 0];
    switch (call->constructor) {
    case MTEST_NAMED:
        return (Envelope){0, 0, 0, 0, MPI_COMBINER_NAMED};
    case MTEST_DUP:
        return (Envelope){0, 0, 0, 1, MPI_COMBINER_DUP};
    case MTEST_CONTIGUOUS:
        return (Envelope){1, 0, 0, 1, MPI_COMBINER_CONTIGUOUS};
    case MTEST_VECTOR:
        return (Envelope){3, 0, 0, 1, MPI_COMBINER_VECTOR};
    case MTEST_HVECTOR:
        return (Envelope){2, 1, 0, 1, MPI_COMBINER_HVECTOR};
    case MTEST_INDEXED:
        return (Envelope){2 * n + 1, 0, 0, 1, MPI_COMBINER_INDEXED};
    case MTEST_HINDEXED:
        return (Envelope){n + 1, n, 0, 1, MPI_COMBINER_HINDEXED};
    case MTEST_INDEXED_BLOCK:
        return (Envelope){n + 2, 0, 0, 1, MPI_COMBINER_INDEXED_BLOCK};
    case MTEST_HINDEXED_BLOCK:
        return (Envelope){2, n, 0, 1, MPI_COMBINER_HINDEXED_BLOCK};
    case MTEST_STRUCT:
        return (Envelope){n + 1, n, 0, n, MPI_COMBINER_STRUCT};
    case MTEST_SUBARRAY:
        return (Envelope){3 * n + 2, 0, 0, 1, MPI_COMBINER_SUBARRAY};
    case MTEST_DARRAY:
        return (Envelope){4 * n + 4, 0, 0, 1, MPI_COMBINER_DARRAY};
    default:
        return (Envelope){0, 2, 0, 1, MPI_COMBINER_RESIZED};
    }
}

/* Capitals are arrays, of which this gives element `i`. */
static MPI_Count argument(const MTestRecipe *r, char letter, int i)
{
    int d = i % MTEST_MAX_DIMENSIONS, processes = 1;
    int order = r->fortran_order ? MPI_ORDER_FORTRAN : MPI_ORDER_C;
    for (int j = 0; letter == 'p' && j < r->count; j++)
        processes *= r->grid[j];
    const char *letters = "clsberpoLDZUSIAG";
    const MPI_Count values[] = {r->count,      r->length,
                                r->stride,     r->lb,
                                r->extent,     r->rank,
                                processes,     order,
                                r->lengths[i], r->displacements[i],
                                r->sizes[d],   r->subsizes[d],
                                r->starts[d],  r->distributions[d],
                                r->dargs[d],   r->grid[d]};
    return values[strchr(letters, letter) - letters];
}

Call call_of(const MTestRecipe *recipe, MPI_Count numbers[MAX_NUMBERS])
{
    static const char *const arguments[MTEST_CONSTRUCTORS] = {
        [MTEST_NAMED] = "",         [MTEST_DUP] = "",
        [MTEST_CONTIGUOUS] = "c",   [MTEST_VECTOR] = "cls",
        [MTEST_HVECTOR] = "cls",    [MTEST_INDEXED] = "cLD",
        [MTEST_HINDEXED] = "cLD",   [MTEST_INDEXED_BLOCK] = "clD",
        [MTEST_STRUCT] = "cLD",     [MTEST_HINDEXED_BLOCK] = "clD",
        [MTEST_SUBARRAY] = "cZUSo", [MTEST_RESIZED] = "be",
        [MTEST_DARRAY] = "prcZIAGo"};
    MPI_Count *next = memset(numbers, 0, MAX_NUMBERS * sizeof *numbers);
    for (const char *letter = arguments[recipe->constructor]; *letter; letter++)
        for (int i = 0; i < (*letter < 'a' ? recipe->count : 1); i++)
            *next++ = argument(recipe, *letter, i);
    return (Call){recipe->constructor, numbers, NULL};
}

/* The numbers of a call in each C type that an argument may have. */
typedef struct {
    int *i;
    MPI_Aint *a;
    MPI_Count *c;
    MPI_Datatype *t;
} Arguments;

static int construct_plain(MTestConstructor constructor, Arguments x, MPI_Datatype *made)
{
    int *i = x.i, n = i[constructor == MTEST_DARRAY ? 2 : 0];
    switch (constructor) {
    case MTEST_CONTIGUOUS:
        return MPI_Type_contiguous(n, *x.t, made);
    case MTEST_VECTOR:
        return MPI_Type_vector(n, i[1], i[2], *x.t, made);
    case MTEST_HVECTOR:
        return MPI_Type_create_hvector(n, i[1], x.a[2], *x.t, made);
    case MTEST_INDEXED:
        return MPI_Type_indexed(n, i + 1, i + 1 + n, *x.t, made);
    case MTEST_HINDEXED:
        return MPI_Type_create_hindexed(n, i + 1, x.a + 1 + n, *x.t, made);
    case MTEST_INDEXED_BLOCK:
        return MPI_Type_create_indexed_block(n, i[1], i + 2, *x.t, made);
    case MTEST_HINDEXED_BLOCK:
        return MPI_Type_create_hindexed_block(n, i[1], x.a + 2, *x.t, made);
    case MTEST_STRUCT:
        return MPI_Type_create_struct(n, i + 1, x.a + 1 + n, x.t, made);
    case MTEST_SUBARRAY:
        return MPI_Type_create_subarray(n, i + 1, i + 1 + n, i + 1 + 2 * n, i[1 + 3 * n], *x.t,
                                        made);
    case MTEST_DARRAY:
        return MPI_Type_create_darray(i[0], i[1], n, i + 3, i + 3 + n, i + 3 + 2 * n, i + 3 + 3 * n,
                                      i[3 + 4 * n], *x.t, made);
    case MTEST_RESIZED:
        return MPI_Type_create_resized(*x.t, x.a[0], x.a[1], made);
    default:
        return MPI_Type_dup(*x.t, made);
    }
}

#ifdef HAVE_MPI_TYPE_CONTIGUOUS_C
static int construct_large(MTestConstructor constructor, Arguments x, MPI_Datatype *made)
{
    int *i = x.i;
    MPI_Count *c = x.c, n = c[constructor == MTEST_DARRAY ? 2 : 0];
    switch (constructor) {
    case MTEST_CONTIGUOUS:
        return MPI_Type_contiguous_c(n, *x.t, made);
    case MTEST_VECTOR:
        return MPI_Type_vector_c(n, c[1], c[2], *x.t, made);
    case MTEST_HVECTOR:
        return MPI_Type_create_hvector_c(n, c[1], c[2], *x.t, made);
    case MTEST_INDEXED:
        return MPI_Type_indexed_c(n, c + 1, c + 1 + n, *x.t, made);
    case MTEST_HINDEXED:
        return MPI_Type_create_hindexed_c(n, c + 1, c + 1 + n, *x.t, made);
    case MTEST_INDEXED_BLOCK:
        return MPI_Type_create_indexed_block_c(n, c[1], c + 2, *x.t, made);
    case MTEST_HINDEXED_BLOCK:
        return MPI_Type_create_hindexed_block_c(n, c[1], c + 2, *x.t, made);
    case MTEST_STRUCT:
        return MPI_Type_create_struct_c(n, c + 1, c + 1 + n, x.t, made);
    case MTEST_SUBARRAY:
        return MPI_Type_create_subarray_c(i[0], c + 1, c + 1 + n, c + 1 + 2 * n, i[1 + 3 * n], *x.t,
                                          made);
    case MTEST_DARRAY:
        return MPI_Type_create_darray_c(i[0], i[1], i[2], c + 3, i + 3 + n, i + 3 + 2 * n,
                                        i + 3 + 3 * n, i[3 + 4 * n], *x.t, made);
    case MTEST_RESIZED:
        return MPI_Type_create_resized_c(*x.t, c[0], c[1], made);
    default:
        return MPI_Type_dup(*x.t, made);
    }
}
#endif

static void spoil(void *array, size_t size, const char *rule)
{
    MTest_Poison(array, size);
    MTEST_FREE_BUFFER(array, rule);
}

MPI_Datatype construct(const Call *call, Form form)
{
    static const char rule[] = "MPI-5.0 2.3: a call does not update an IN argument";
    Envelope envelope = plain_envelope(call);
    size_t n = (size_t)(envelope.integers + envelope.addresses), types = (size_t)envelope.datatypes;
    Arguments x = {MTest_Buffer(n * sizeof *x.i, 0), MTest_Buffer(n * sizeof *x.a, 0),
                   MTest_Buffer(n * sizeof *x.c, 0), MTest_Buffer(types * sizeof *x.t, 0)};
    MPI_Datatype made = MPI_DATATYPE_NULL;
    for (size_t j = 0; j < n; j++) {
        x.i[j] = (int)call->numbers[j];
        x.a[j] = (MPI_Aint)call->numbers[j];
        x.c[j] = call->numbers[j];
    }
    memcpy(x.t, call->types, types * sizeof *x.t);

    if (form == LARGE)
        CALL_LARGE(construct_large(call->constructor, x, &made));
    else
        MTEST_CALL(construct_plain(call->constructor, x, &made));
    MTEST_CHECK(made != MPI_DATATYPE_NULL && (types == 0 || made != *call->types),
                "MPI-5.0 5.1.2: a constructor returns a new datatype");

    bool unchanged = memcmp(x.t, call->types, types * sizeof *x.t) == 0;
    for (size_t j = 0; j < n; j++)
        unchanged &= x.i[j] == (int)call->numbers[j] && x.a[j] == (MPI_Aint)call->numbers[j] &&
                     x.c[j] == call->numbers[j];
    MTEST_CHECK(unchanged, rule);
    spoil(x.i, n * sizeof *x.i, rule);
    spoil(x.a, n * sizeof *x.a, rule);
    spoil(x.c, n * sizeof *x.c, rule);
    spoil(x.t, types * sizeof *x.t, rule);
    return made;
}

MPI_Datatype build(const MTestType *type, Form form)
{
    MTestType *const *inner = type->recipe.inner;
    MPI_Datatype types[MTEST_MAX_BLOCKS];
    MPI_Count numbers[MAX_NUMBERS];
    if (type->recipe.constructor == MTEST_NAMED)
        return type->recipe.basic->handle;

    Call call = call_of(&type->recipe, numbers);
    for (int i = 0; i < MTEST_MAX_BLOCKS; i++)
        types[i] = inner[i] ? build(inner[i], form) : MPI_DATATYPE_NULL;
    call.types = types;
    MPI_Datatype made = construct(&call, form);
    for (int i = 0; i < MTEST_MAX_BLOCKS && inner[i]; i++)
        MTest_ReleaseType(inner[i], &types[i]);
    return made;
}

MPI_Datatype committed(MPI_Datatype handle)
{
    MTEST_CALL(MPI_Type_commit(&handle));
    return handle;
}

void release(MPI_Datatype handle)
{
    MTEST_CALL(MPI_Type_free(&handle));
    MTEST_CHECK(handle == MPI_DATATYPE_NULL, "MPI-5.0 5.1.9: freeing sets the handle to null");
}

MPI_Count size_of(MPI_Datatype handle, Form form)
{
    int plain = UNWRITTEN;
    MPI_Count size = UNWRITTEN;
    if (form == LARGE)
        CALL_LARGE(MPI_Type_size_c(handle, &size));
    else
        MTEST_CALL(form == PLAIN ? MPI_Type_size(handle, &plain) : MPI_Type_size_x(handle, &size));
    return form == PLAIN ? plain : size;
}

Bounds bounds_of(MPI_Datatype handle, Form form)
{
    MPI_Aint lb = UNWRITTEN, extent = UNWRITTEN;
    Bounds bounds = {UNWRITTEN, UNWRITTEN};
    if (form == LARGE)
        CALL_LARGE(MPI_Type_get_extent_c(handle, &bounds.lb, &bounds.extent));
    else if (form == X_FORM)
        MTEST_CALL(MPI_Type_get_extent_x(handle, &bounds.lb, &bounds.extent));
    else
        MTEST_CALL(MPI_Type_get_extent(handle, &lb, &extent));
    return form == PLAIN ? (Bounds){lb, extent} : bounds;
}

Bounds true_bounds_of(MPI_Datatype handle, Form form)
{
    MPI_Aint lb = UNWRITTEN, extent = UNWRITTEN;
    Bounds bounds = {UNWRITTEN, UNWRITTEN};
    if (form == LARGE)
        CALL_LARGE(MPI_Type_get_true_extent_c(handle, &bounds.lb, &bounds.extent));
    else if (form == X_FORM)
        MTEST_CALL(MPI_Type_get_true_extent_x(handle, &bounds.lb, &bounds.extent));
    else
        MTEST_CALL(MPI_Type_get_true_extent(handle, &lb, &extent));
    return form == PLAIN ? (Bounds){lb, extent} : bounds;
}

MPI_Count elements_of(const MPI_Status *status, MPI_Datatype handle, Form form)
{
    int plain = UNWRITTEN;
    MPI_Count elements = UNWRITTEN;
    if (form == LARGE)
        CALL_LARGE(MPI_Get_elements_c(status, handle, &elements));
    else if (form == X_FORM)
        MTEST_CALL(MPI_Get_elements_x(status, handle, &elements));
    else
        MTEST_CALL(MPI_Get_elements(status, handle, &plain));
    return form == PLAIN ? plain : elements;
}

MPI_Count count_of(const MPI_Status *status, MPI_Datatype handle, Form form)
{
    int plain = UNWRITTEN;
    MPI_Count count = UNWRITTEN;
    if (form == LARGE)
        CALL_LARGE(MPI_Get_count_c(status, handle, &count));
    else
        MTEST_CALL(MPI_Get_count(status, handle, &plain));
    return form == LARGE ? count : plain;
}

Envelope envelope_of(MPI_Datatype handle, Form form)
{
    int integers = UNWRITTEN, addresses = UNWRITTEN, datatypes = UNWRITTEN;
    Envelope e = {UNWRITTEN, UNWRITTEN, UNWRITTEN, UNWRITTEN, UNWRITTEN};
    if (form == LARGE) {
        CALL_LARGE(MPI_Type_get_envelope_c(handle, &e.integers, &e.addresses, &e.large_counts,
                                           &e.datatypes, &e.combiner));
        return e;
    }
    MTEST_CALL(MPI_Type_get_envelope(handle, &integers, &addresses, &datatypes, &e.combiner));
    return (Envelope){integers, addresses, 0, datatypes, e.combiner};
}

static const char datarep[] = "external32";

MPI_Count pack_size(MPI_Count count, MPI_Datatype handle, Form form, MPI_Comm comm)
{
    bool external = comm == MPI_COMM_NULL;
    int native = UNWRITTEN;
    MPI_Aint canonical = UNWRITTEN;
    MPI_Count size = UNWRITTEN;
    if (form == LARGE)
        CALL_LARGE(external ? MPI_Pack_external_size_c(datarep, count, handle, &size)
                            : MPI_Pack_size_c(count, handle, comm, &size));
    else if (external)
        MTEST_CALL(MPI_Pack_external_size(datarep, (int)count, handle, &canonical));
    else
        MTEST_CALL(MPI_Pack_size((int)count, handle, comm, &native));
    return form == LARGE ? size : external ? canonical : native;
}

void pack(const void *from, MPI_Count count, MPI_Datatype handle, Packed *to)
{
    bool external = to->comm == MPI_COMM_NULL;
    if (to->form == LARGE) {
        CALL_LARGE(external ? MPI_Pack_external_c(datarep, from, count, handle, to->bytes, to->size,
                                                  &to->position)
                            : MPI_Pack_c(from, count, handle, to->bytes, to->size, &to->position,
                                         to->comm));
    } else if (external) {
        MPI_Aint position = (MPI_Aint)to->position;
        MTEST_CALL(MPI_Pack_external(datarep, from, (int)count, handle, to->bytes,
                                     (MPI_Aint)to->size, &position));
        to->position = position;
    } else {
        int position = (int)to->position;
        MTEST_CALL(
            MPI_Pack(from, (int)count, handle, to->bytes, (int)to->size, &position, to->comm));
        to->position = position;
    }
}

void unpack(Packed *from, void *to, MPI_Count count, MPI_Datatype handle)
{
    bool external = from->comm == MPI_COMM_NULL;
    if (from->form == LARGE) {
        CALL_LARGE(external ? MPI_Unpack_external_c(datarep, from->bytes, from->size,
                                                    &from->position, to, count, handle)
                            : MPI_Unpack_c(from->bytes, from->size, &from->position, to, count,
                                           handle, from->comm));
    } else if (external) {
        MPI_Aint position = (MPI_Aint)from->position;
        MTEST_CALL(MPI_Unpack_external(datarep, from->bytes, (MPI_Aint)from->size, &position, to,
                                       (int)count, handle));
        from->position = position;
    } else {
        int position = (int)from->position;
        MTEST_CALL(MPI_Unpack(from->bytes, (int)from->size, &position, to, (int)count, handle,
                              from->comm));
        from->position = position;
    }
}
