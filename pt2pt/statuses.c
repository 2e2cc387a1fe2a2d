/* The calls that read and write a status. Each setter changes its own field and no other. */
#include "calls.h"

#include <limits.h>

enum { SOURCE = 12, TAG = 345, OLD_COUNT = 77 };

static const char elements_rule[] =
    "MPI-5.0 13.3: MPI_Get_elements returns what was set, and MPI_Get_count agrees with it";
static const char others_rule[] = "MPI-5.0 13.3: a setter changes only its own field";

typedef enum { WITH_INT, WITH_X, WITH_C, SETTERS } Setter;

static MPI_Status known_status(bool cancelled)
{
    MPI_Status status = poisoned_status();
    MTEST_CALL(MPI_Status_set_elements(&status, MPI_INT, OLD_COUNT));
    MTEST_CALL(MPI_Status_set_cancelled(&status, cancelled));
    status.MPI_SOURCE = SOURCE;
    status.MPI_TAG = TAG;
    status.MPI_ERROR = MPI_ERR_IO;
    return status;
}

static void check_counts(const MPI_Status *status, MPI_Datatype type, int per_item,
                         MPI_Count elements, const char *rule)
{
    int small = poisoned_int();
    MPI_Count large = small;
    check_status(status, status->MPI_SOURCE, status->MPI_TAG, type,
                 elements % per_item ? MPI_UNDEFINED : elements / per_item, rule);
    MTEST_CALL(MPI_Get_elements(status, type, &small));
    MTEST_CHECK_INT(small, elements > INT_MAX ? MPI_UNDEFINED : elements, rule);
    MTEST_CALL(MPI_Get_elements_x(status, type, &large));
    MTEST_CHECK_INT(large, elements, rule);
}

static void set_and_get(Setter setter, MPI_Datatype type, int per_item, MPI_Count elements)
{
    const bool cancelled = elements % 2;
    MPI_Status status = known_status(cancelled);
    if (setter == WITH_INT)
        MTEST_CALL(MPI_Status_set_elements(&status, type, (int)elements));
    else if (setter == WITH_X)
        MTEST_CALL(MPI_Status_set_elements_x(&status, type, elements));
#ifdef HAVE_MPI_STATUS_SET_ELEMENTS_C
    else
        MTEST_CALL(MPI_Status_set_elements_c(&status, type, elements));
#endif
    MTEST_CHECK_INT(was_cancelled(&status), cancelled, others_rule);
    MTEST_CHECK_INT(status.MPI_SOURCE, SOURCE, others_rule);
    MTEST_CHECK_INT(status.MPI_TAG, TAG, others_rule);
    MTEST_CHECK_INT(status.MPI_ERROR, MPI_ERR_IO, others_rule);
    MTEST_CALL(MPI_Status_set_cancelled(&status, 0));
    check_counts(&status, type, per_item, elements, elements_rule);
}

static void check_predefined(Setter setter)
{
    const MPI_Datatype types[] = {MPI_BYTE, MPI_CHAR,   MPI_SHORT,
                                  MPI_INT,  MPI_DOUBLE, MPI_LONG_DOUBLE};
    const MPI_Count counts[] = {0,        1, 2, 255, 65537, INT_MAX, INT_MAX + 1LL, (1LL << 32) + 5,
                                1LL << 40};
    for (size_t i = 0; i < MTEST_COUNT(types); i++)
        for (size_t j = 0; j < MTEST_COUNT(counts) && (setter != WITH_INT || counts[j] <= INT_MAX);
             j++) {
            MTest_Detail("type %zu, %lld elements", i, (long long)counts[j]);
            set_and_get(setter, types[i], 1, counts[j]);
        }
}

static MPI_Datatype committed(MPI_Datatype type)
{
    MTEST_CALL(MPI_Type_commit(&type));
    return type;
}

static MPI_Datatype spaced_ints(int count)
{
    MPI_Datatype type;
    MTEST_CALL(MPI_Type_vector(count, 1, 2, MPI_INT, &type));
    return committed(type);
}

static void check_derived(Setter setter)
{
    MPI_Datatype types[] = {spaced_ints(3), MPI_DATATYPE_NULL};
    MTEST_CALL(MPI_Type_create_struct(2, (int[]){1, 2}, (MPI_Aint[]){0, 8},
                                      (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE}, &types[1]));
    types[1] = committed(types[1]);
    for (size_t i = 0; i < MTEST_COUNT(types); i++) {
        for (int elements = 0; elements < 8; elements++) {
            MTest_Detail("%s, %d elements", i ? "structure" : "vector", elements);
            set_and_get(setter, types[i], 3, elements);
        }
        MTEST_CALL(MPI_Type_free(&types[i]));
    }
}

static void check_cancelled(void)
{
    static const int flags[] = {1, 1, 0, 0, 2, 0, -1, 0, 256};
    MPI_Status status = known_status(false);
    for (size_t i = 0; i < MTEST_COUNT(flags); i++) {
        MTest_Detail("flag %d", flags[i]);
        MTEST_CALL(MPI_Status_set_cancelled(&status, flags[i]));
        MTEST_CHECK_INT(was_cancelled(&status), flags[i] != 0,
                        "MPI-5.0 13.3: MPI_Test_cancelled returns the flag that was set");
        if (!flags[i])
            check_status(&status, SOURCE, TAG, MPI_INT, OLD_COUNT, others_rule);
        MTEST_CHECK_INT(status.MPI_ERROR, MPI_ERR_IO, others_rule);
    }
}

#ifdef HAVE_MPI_STATUS_GET_SOURCE
static void check_fields(void)
{
    static const char get_rule[] = "MPI-5.0 3.2.5: the getter returns the field";
    const int values[][3] = {{0, 0, MPI_SUCCESS},
                             {1, 32767, MPI_ERR_TRUNCATE},
                             {70000, largest_tag(), MPI_ERR_PENDING},
                             {MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_ERR_OTHER},
                             {MPI_PROC_NULL, 2, MPI_ERR_LASTCODE}};
    for (size_t i = 0; i < 3 * MTEST_COUNT(values); i++) {
        const int field = i % 3, value = values[i / 3][field];
        int expected[] = {SOURCE, TAG, MPI_ERR_IO}, got[3];
        MPI_Status status = known_status(false);
        MTest_Detail("field %d set to %d", field, value);
        expected[field] = value;
        MTEST_CALL(field == 0   ? MPI_Status_set_source(&status, value)
                   : field == 1 ? MPI_Status_set_tag(&status, value)
                                : MPI_Status_set_error(&status, value));
        MTest_Poison(got, sizeof got);
        MTEST_CALL(MPI_Status_get_source(&status, &got[0]));
        MTEST_CALL(MPI_Status_get_tag(&status, &got[1]));
        MTEST_CALL(MPI_Status_get_error(&status, &got[2]));
        check_status(&status, expected[0], expected[1], MPI_INT, OLD_COUNT, others_rule);
        MTEST_CHECK_INT(status.MPI_ERROR, expected[2], others_rule);
        MTEST_CHECK(!was_cancelled(&status), others_rule);
        MTEST_CHECK_INT(got[0], status.MPI_SOURCE, get_rule);
        MTEST_CHECK_INT(got[1], status.MPI_TAG, get_rule);
        MTEST_CHECK_INT(got[2], status.MPI_ERROR, get_rule);
    }
}
#else
static void check_fields(void)
{
    MTest_Missing("MPI_Status_get_source", 4, 1);
}
#endif

/* The status of a probe may be read with any type that could receive the message. */
static MPI_Status probe_ints(int count)
{
    const Envelope me = in_world(MTest_Rank(), TAG);
    Buffer out = buffer_make(DENSE, MPI_INT, count), in = buffer_make(DENSE, MPI_INT, count);
    MPI_Request request = isend(&out, me);
    MPI_Message message;
    MPI_Status status;
    await_probe(PROBE, me, &message, &status);
    receive_now(receive_calls, PLAIN, &in, me);
    end(NONBLOCKING, &request, MPI_STATUS_IGNORE);
    buffer_free(&out);
    buffer_free(&in);
    return status;
}

static void check_whole_items(void)
{
    for (int count = 0; count <= 12; count++) {
        const MPI_Status status = probe_ints(count);
        for (int per_item = 1; per_item <= 5; per_item++) {
            MPI_Datatype type = spaced_ints(per_item);
            MTest_Detail("%d elements in items of %d", count, per_item);
            check_counts(&status, type, per_item, count,
                         "MPI-5.0 5.1.11: the count is MPI_UNDEFINED unless the items are whole");
            MTEST_CALL(MPI_Type_free(&type));
        }
    }
}

static void check_empty_type(int count)
{
    const MPI_Status status = probe_ints(count);
    MPI_Datatype type = spaced_ints(0);
    check_status(
        &status, MTest_Rank(), TAG, type, count ? MPI_UNDEFINED : 0,
        "MPI-5.0 3.2.5: a type of length zero counts 0 of no data, and else MPI_UNDEFINED");
    MTEST_CALL(MPI_Type_free(&type));
}

static bool need_setter(Setter setter)
{
#ifndef HAVE_MPI_STATUS_SET_ELEMENTS_C
    if (setter == WITH_C) {
        MTest_Missing("MPI_Status_set_elements_c", 4, 1);
        return false;
    }
#endif
    (void)setter;
    return true;
}

int main(int argc, char **argv)
{
    static const char *const suffixes[SETTERS] = {"", "_x", "_c"};
    fixture_init(&argc, &argv);
    for (Setter setter = WITH_INT; setter < SETTERS; setter++) {
        if (MTest_Case("predefined types, MPI_Status_set_elements%s", suffixes[setter]) &&
            need_setter(setter))
            check_predefined(setter);
        if (MTest_Case("derived types, MPI_Status_set_elements%s", suffixes[setter]) &&
            need_setter(setter))
            check_derived(setter);
    }
    if (MTest_Case("MPI_Status_set_cancelled"))
        check_cancelled();
    if (MTest_Case("source, tag and error"))
        check_fields();
    if (MTest_Case("count of whole items"))
        check_whole_items();
    if (MTest_Case("count of no data in an empty type"))
        check_empty_type(0);
    if (MTest_Case("count of data in an empty type"))
        check_empty_type(2);
    return fixture_done();
}
