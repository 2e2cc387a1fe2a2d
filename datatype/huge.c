/* Types whose sizes, bounds or arguments pass 2^31. They are only asked about, so no memory is
 * needed. All are made of doubles, and measured in them. */
#include "checks.h"

#include <limits.h>

#define G ((MPI_Count)1 << 30)
#define BYTES(doubles) ((doubles) * (MPI_Count)sizeof(double))

typedef struct {
    MTestConstructor constructor;
    /* LARGE if an argument does not fit the plain form. */
    Form least;
    MPI_Count numbers[12];
    MPI_Count size, true_lb, true_extent;
    /* If the type has markers. */
    Bounds bounds;
} Row;

static void check_row(const Row *row, Form form)
{
    const MPI_Datatype types[] = {MPI_DOUBLE, MPI_DOUBLE};
    Call call = {row->constructor, row->numbers, types};
    Bounds bounds = row->bounds.extent ? row->bounds : (Bounds){row->true_lb, row->true_extent};
    MPI_Datatype handle = committed(construct(&call, form)), thrice;
    check_size(handle, BYTES(row->size));
    check_bounds(handle, BYTES(bounds.lb), BYTES(bounds.extent));
    check_true_bounds(handle, BYTES(row->true_lb), BYTES(row->true_extent));
    free(check_contents(handle, &call, form, form, 0));

    MTEST_CALL(MPI_Type_contiguous(3, handle, &thrice));
    check_size(thrice, 3 * BYTES(row->size));
    check_bounds(thrice, BYTES(bounds.lb), 3 * BYTES(bounds.extent));
    release(thrice);
    release(handle);
}

static void check_rows(void)
{
    const int c = MPI_ORDER_C, fortran = MPI_ORDER_FORTRAN, block = MPI_DISTRIBUTE_BLOCK;
    const int cyclic = MPI_DISTRIBUTE_CYCLIC, usual = MPI_DISTRIBUTE_DFLT_DARG;
    /* clang-format off */
    const Row rows[] = {
        {MTEST_CONTIGUOUS, PLAIN, {G + 1}, G + 1, 0, G + 1, {0}},
        {MTEST_CONTIGUOUS, LARGE, {5 * G}, 5 * G, 0, 5 * G, {0}},
        {MTEST_VECTOR, PLAIN, {5, G, G + 1}, 5 * G, 0, 5 * G + 4, {0}},
        {MTEST_VECTOR, LARGE, {5 * G, 1, 2}, 5 * G, 0, 10 * G - 1, {0}},
        {MTEST_VECTOR, LARGE, {2, 5 * G, -6 * G}, 10 * G, -6 * G, 11 * G, {0}},
        {MTEST_HVECTOR, PLAIN, {3, G, BYTES(-5 * G)}, 3 * G, -10 * G, 11 * G, {0}},
        {MTEST_HVECTOR, LARGE, {5 * G, 1, BYTES(2)}, 5 * G, 0, 10 * G - 1, {0}},
        {MTEST_HVECTOR, LARGE, {2, 5 * G, BYTES(6 * G)}, 10 * G, 0, 11 * G, {0}},
        {MTEST_INDEXED, PLAIN, {2, G, G + 1, G, -G - 2}, 2 * G + 1, -G - 2, 3 * G + 2, {0}},
        {MTEST_INDEXED, LARGE, {2, 5 * G, 1, 6 * G, -5 * G}, 5 * G + 1, -5 * G, 16 * G, {0}},
        {MTEST_HINDEXED, PLAIN, {2, G, 1, BYTES(G), BYTES(-G)}, G + 1, -G, 3 * G, {0}},
        {MTEST_HINDEXED, LARGE, {2, 1, 5 * G, 0, BYTES(G)}, 5 * G + 1, 0, 6 * G, {0}},
        {MTEST_INDEXED_BLOCK, PLAIN, {2, G, G + 1, -G}, 2 * G, -G, 3 * G + 1, {0}},
        {MTEST_INDEXED_BLOCK, LARGE, {2, 5 * G, 6 * G, -5 * G}, 10 * G, -5 * G, 16 * G, {0}},
        {MTEST_HINDEXED_BLOCK, PLAIN, {2, G, BYTES(G), BYTES(-G)}, 2 * G, -G, 3 * G, {0}},
        {MTEST_HINDEXED_BLOCK, LARGE, {2, 5 * G, BYTES(6 * G), 0}, 10 * G, 0, 11 * G, {0}},
        {MTEST_STRUCT, PLAIN, {2, G, G + 1, BYTES(-2 * G), BYTES(G)}, 2 * G + 1, -2 * G, 4 * G + 1, {0}},
        {MTEST_STRUCT, LARGE, {2, 5 * G, 1, BYTES(G), 0}, 5 * G + 1, 0, 6 * G, {0}},
        {MTEST_RESIZED, PLAIN, {BYTES(-3 * G), BYTES(7 * G)}, 1, 0, 1, {-3 * G, 7 * G}},
        {MTEST_SUBARRAY, PLAIN, {2, 9, G, 3, G - 1, 5, 1, c}, 3 * G - 3, 5 * G + 1, 3 * G - 1, {0, 9 * G}},
        {MTEST_SUBARRAY, LARGE, {2, 12 * G, 3, 5 * G, 2, 6 * G, 1, fortran}, 10 * G, 18 * G, 17 * G, {0, 36 * G}},
        {MTEST_DARRAY, PLAIN, {2, 1, 2, 10, G, block, block, usual, usual, 2, 1, c}, 5 * G, 5 * G, 5 * G, {0, 10 * G}},
        {MTEST_DARRAY, LARGE, {2, 1, 1, 10 * G, block, usual, 2, c}, 5 * G, 5 * G, 5 * G, {0, 10 * G}},
        {MTEST_DARRAY, LARGE, {2, 1, 1, 10 * G, cyclic, G, 2, fortran}, 5 * G, G, 9 * G, {0, 10 * G}},
    };
    /* clang-format on */
    for (size_t i = 0, variant = 1; i < MTEST_COUNT(rows); i++) {
        variant = i > 0 && rows[i].constructor == rows[i - 1].constructor ? variant + 1 : 1;
        for (Form form = rows[i].least; form <= LARGE; form++)
            if (MTest_Case("%s%s %zu", MTest_ConstructorName(rows[i].constructor),
                           form_suffix(form), variant) &&
                require_form(form))
                check_row(&rows[i], form);
    }
}

/* `size` bytes, from arguments that fit in an int. */
static MPI_Datatype bytes(MPI_Count size)
{
    MPI_Datatype members[] = {MPI_DATATYPE_NULL, MPI_BYTE};
    MPI_Count numbers[] = {2, size / G, size % G, 0, size / G * G};
    MTEST_CALL(MPI_Type_contiguous((int)G, MPI_BYTE, members));
    MPI_Datatype handle = committed(construct(&(Call){MTEST_STRUCT, numbers, members}, PLAIN));
    release(*members);
    return handle;
}

static const MPI_Count edges[] = {INT_MAX - 1, INT_MAX, 2 * G, 4 * G - 1, 4 * G, 4 * G + 5};

static void check_size_edges(void)
{
    for (size_t i = 0; i < MTEST_COUNT(edges); i++) {
        MPI_Datatype handle = bytes(edges[i]);
        check_size(handle, edges[i]);
        check_bounds(handle, 0, edges[i]);
        release(handle);
    }
}

static void check_packed_size(MPI_Count count, MPI_Datatype handle, MPI_Count size, Form form,
                              MPI_Comm comm)
{
    MPI_Count got = pack_size(count, handle, form, comm);
    MTest_Detail("%jd items of %jd bytes in all", (intmax_t)count, (intmax_t)size);
    if (form == PLAIN && comm != MPI_COMM_NULL)
        MTEST_CHECK_INT(got, MPI_UNDEFINED,
                        "MPI-5.0 5.2: a packed size that does not fit is undefined");
    else
        MTEST_CHECK(got >= size, "MPI-5.0 5.2, 5.3: the size is enough to pack the message");
}

static void check_packed_sizes(Form form, MPI_Comm comm)
{
    for (MPI_Count size = 2 * G; size < 6 * G; size += G) {
        MPI_Datatype handle;
        MTEST_CALL(MPI_Type_contiguous((int)(size / 8), MPI_INT64_T, &handle));
        handle = committed(handle);
        check_packed_size(1, handle, size, form, comm);
        release(handle);
    }
    check_packed_size(G / 4, MPI_INT64_T, 2 * G, form, comm);
    check_packed_size(G / 2 + 1, MPI_INT64_T, 4 * G + 8, form, comm);
    if (form == LARGE)
        check_packed_size(5 * G, MPI_INT64_T, 40 * G, form, comm);
}

/* A status that is set by hand stands for a message of that length. */
static void check_element_edges(MPI_Datatype handle)
{
    static const char rule[] = "MPI-5.0 5.1.11, 13.3: the elements are those that were set, or "
                               "undefined if they do not fit";
    MPI_Status status = {0};
    for (size_t i = 0; i < MTEST_COUNT(edges); i++) {
        Form form = PLAIN;
        MTEST_CALL(MPI_Status_set_elements_x(&status, handle, edges[i]));
        do {
            MTest_Detail("%jd elements, MPI_Get_elements%s", (intmax_t)edges[i], form_suffix(form));
            MTEST_CHECK_INT(elements_of(&status, handle, form),
                            form == PLAIN && edges[i] > INT_MAX ? MPI_UNDEFINED : edges[i], rule);
        } while (next_query_form(&form));
    }
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (sizeof(MPI_Aint) < 8) {
        MTest_Skip("addresses have fewer than 64 bits");
        return MTest_Done();
    }
    check_rows();
    if (MTest_Case("sizes around the limit of an int"))
        check_size_edges();
    if (MTest_Case("elements of a named type"))
        check_element_edges(MPI_SHORT);
    for (int count = 1; count <= 2; count++) {
        if (MTest_Case("elements of a vector of %d", count)) {
            MPI_Datatype vector;
            MTEST_CALL(MPI_Type_vector(count, 1, 2, MPI_SHORT, &vector));
            check_element_edges(vector = committed(vector));
            release(vector);
        }
    }
    for (Form form = PLAIN; form <= LARGE; form++) {
        if (MTest_Case("MPI_Pack_size%s", form_suffix(form)) && require_form(form))
            check_packed_sizes(form, MPI_COMM_WORLD);
        if (MTest_Case("MPI_Pack_external_size%s", form_suffix(form)) && require_form(form))
            check_packed_sizes(form, MPI_COMM_NULL);
    }
    return MTest_Done();
}
