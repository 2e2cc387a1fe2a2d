/* Threads make, use and free local objects at once, and share some. */
#include "support.h"

/* Enough rounds for threads to collide even when they share a core. In each, a thread holds
 * several objects, so that one which the library gave out twice shows. */
enum { ROUNDS = 300, HELD = 8 };

static MPI_Datatype shared_type;
static MPI_Info shared_info;

/* Packs every `stride`th of some numbers through a type that is built on the shared one. */
static void check_type(MPI_Datatype type, int stride)
{
    int numbers[3 * (THREADS * HELD + 1)], unpacked[3] = {0}, position = 0, taken = 0;
    char packed[256];
    for (size_t i = 0; i < MTEST_COUNT(numbers); i++)
        numbers[i] = (int)i + 1;
    MTEST_CALL(MPI_Pack(numbers, 1, type, packed, sizeof packed, &position, MPI_COMM_SELF));
    MTEST_CALL(MPI_Unpack(packed, position, &taken, unpacked, 3, shared_type, MPI_COMM_SELF));
    for (int i = 0; i < 3; i++)
        MTEST_CHECK_INT(unpacked[i], i * stride + 1, concurrent_rule);
}

static void make_datatypes(int thread)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Datatype types[HELD], inner;
        for (int i = 0; i < HELD; i++) {
            int stride = thread * HELD + i + 1;
            if (i % 2)
                MTEST_CALL(MPI_Type_vector(3, 1, stride, shared_type, &inner));
            else
                MTEST_CALL(MPI_Type_create_indexed_block(3, 1, (int[]){0, stride, 2 * stride},
                                                         shared_type, &inner));
            MTEST_CALL(MPI_Type_dup(inner, &types[i]));
            MTEST_CALL(MPI_Type_free(&inner));
            MTEST_CALL(MPI_Type_commit(&types[i]));
        }
        for (int i = 0; i < HELD; i++) {
            check_type(types[i], thread * HELD + i + 1);
            MTEST_CALL(MPI_Type_free(&types[i]));
        }
    }
}

/* Decoding takes and drops references to the shared type. */
static void decode_datatypes(int thread)
{
    MPI_Datatype row;
    MTEST_CALL(MPI_Type_contiguous(thread + 2, shared_type, &row));
    for (int round = 0; round < ROUNDS * HELD * 4; round++) {
        MPI_Datatype old;
        MPI_Aint none;
        int count = UNSET, size = UNSET;
        MTEST_CALL(MPI_Type_get_contents(row, 1, 0, 1, &count, &none, &old));
        MTEST_CALL(MPI_Type_size(old, &size));
        MTEST_CHECK_INT(count * size, (thread + 2) * sizeof(int), concurrent_rule);
        MTEST_CALL(MPI_Type_free(&old));
    }
    MTEST_CALL(MPI_Type_free(&row));
}

static void subtract_ints(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] -= ((int *)in)[i];
}

static void make_operations(int thread)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Op ops[HELD];
        for (int i = 0; i < HELD; i++)
            MTEST_CALL(MPI_Op_create((thread + i) % 2 ? add_ints : subtract_ints, (thread + i) % 2,
                                     &ops[i]));
        for (int i = 0; i < HELD; i++) {
            int number = 0, commutes = UNSET;
            MTEST_CALL(MPI_Reduce_local(&round, &number, 1, MPI_INT, ops[i]));
            MTEST_CHECK_INT(number, (thread + i) % 2 ? round : -round, concurrent_rule);
            MTEST_CALL(MPI_Op_commutative(ops[i], &commutes));
            MTEST_CHECK_INT(commutes != 0, (thread + i) % 2, concurrent_rule);
            MTEST_CALL(MPI_Op_free(&ops[i]));
        }
    }
}

static void make_groups(int thread)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Group all, groups[HELD];
        MTEST_CALL(MPI_Comm_group(shared_comm, &all));
        for (int i = 0; i < HELD; i++)
            MTEST_CALL(MPI_Group_incl(all, 1, &(int){(thread + i) % MTest_Size()}, &groups[i]));
        for (int i = 0; i < HELD; i++) {
            int rank = UNSET;
            MTEST_CALL(MPI_Group_translate_ranks(groups[i], 1, &(int){0}, all, &rank));
            MTEST_CHECK_INT(rank, (thread + i) % MTest_Size(), concurrent_rule);
            MTEST_CALL(MPI_Group_free(&groups[i]));
        }
        MTEST_CALL(MPI_Group_free(&all));
    }
}

enum { TEXT_SIZE = 32 };

static char *label(char text[TEXT_SIZE], int thread, int number)
{
    snprintf(text, TEXT_SIZE, "thread%d_%d", thread, number);
    return text;
}

static void check_value(MPI_Info info, const char *key, const char *expected)
{
    char value[TEXT_SIZE + 1] = "";
    int found = UNSET;
#ifdef HAVE_MPI_INFO_GET_STRING
    MTEST_CALL(MPI_Info_get_string(info, key, &(int){TEXT_SIZE}, value, &found));
#else
    MTEST_CALL(MPI_Info_get(info, key, TEXT_SIZE, value, &found));
#endif
    if (MTEST_CHECK_INT(found != 0, expected != NULL, concurrent_rule) && expected)
        MTEST_CHECK_STR(value, expected, concurrent_rule);
}

static void make_infos(int thread)
{
    char value[TEXT_SIZE];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Info infos[HELD];
        for (int i = 0; i < HELD; i++) {
            MTEST_CALL(i % 2 ? MPI_Info_create(&infos[i]) : MPI_Info_dup(shared_info, &infos[i]));
            MTEST_CALL(MPI_Info_set(infos[i], "key", label(value, thread, i)));
        }
        for (int i = 0; i < HELD; i++) {
            check_value(infos[i], "key", label(value, thread, i));
            check_value(infos[i], "shared", i % 2 ? NULL : "by all");
            MTEST_CALL(MPI_Info_free(&infos[i]));
        }
    }
}

/* Each thread has keys of its own in the one object. */
static void edit_one_info(int thread)
{
    char key[TEXT_SIZE], value[TEXT_SIZE];
    for (int round = 0; round < 3 * ROUNDS; round++) {
        for (int i = 0; i < HELD; i++)
            MTEST_CALL(
                MPI_Info_set(shared_info, label(key, thread, i), label(value, thread, round)));
        for (int i = 0; i < HELD; i++) {
            check_value(shared_info, label(key, thread, i), value);
            MTEST_CALL(MPI_Info_delete(shared_info, key));
            check_value(shared_info, key, NULL);
        }
    }
    meet();
    int keys = UNSET;
    MTEST_CALL(MPI_Info_get_nkeys(shared_info, &keys));
    MTEST_CHECK_INT(keys, 1, concurrent_rule);
}

/* Whichever name is read, it is one that a thread has set, and whole. */
static void rename_one_communicator(int thread)
{
    char own[MPI_MAX_OBJECT_NAME] = "";
    memset(own, 'a' + thread, 10 * (thread + 1));
    for (int round = 0; round < ROUNDS * HELD * 4; round++) {
        char name[MPI_MAX_OBJECT_NAME] = "";
        int length = UNSET;
        MTEST_CALL(MPI_Comm_set_name(shared_comm, own));
        MTEST_CALL(MPI_Comm_get_name(shared_comm, name, &length));
        if (length != 10 * (*name - 'a' + 1) || (int)strspn(name, (char[]){*name, 0}) != length)
            MTEST_FAIL(concurrent_rule, "expected the name of one thread, got \"%s\" of length %d",
                       name, length);
    }
}

static atomic_int handled[THREADS];

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)code;
    for (int i = 0; i < THREADS; i++)
        handled[i] += *comm == own_comms[i];
}

static void call_error_handlers(int thread)
{
    for (int round = 0; round < ROUNDS * HELD; round++) {
        MPI_Errhandler handler;
        MTEST_CALL(MPI_Comm_create_errhandler(count_error, &handler));
        MTEST_CALL(MPI_Comm_set_errhandler(own_comms[thread], handler));
        MTEST_CALL(MPI_Errhandler_free(&handler));
        MTEST_CALL(MPI_Comm_call_errhandler(own_comms[thread], MPI_ERR_OTHER));
        MTEST_CHECK_INT(handled[thread], round + 1, concurrent_rule);
    }
}

/* Few, since libraries have room for only some. */
static void add_error_codes(int thread)
{
    static int all_classes[THREADS][HELD];
    int *classes = all_classes[thread], codes[HELD];
    char text[TEXT_SIZE];
    for (int i = 0; i < HELD; i++) {
        meet();
        MTEST_CALL(MPI_Add_error_class(&classes[i]));
        meet();
        MTEST_CALL(MPI_Add_error_code(classes[i], &codes[i]));
        MTEST_CALL(MPI_Add_error_string(codes[i], label(text, thread, i)));
    }
    meet();
    for (int i = 0; i < HELD; i++) {
        char string[MPI_MAX_ERROR_STRING] = "";
        int class = UNSET, length;
        MTEST_CALL(MPI_Error_class(codes[i], &class));
        MTEST_CHECK_INT(class, classes[i], concurrent_rule);
        for (int other = 0; other < thread; other++)
            MTEST_CHECK(classes[i] != all_classes[other][i], concurrent_rule);
        MTEST_CALL(MPI_Error_string(codes[i], string, &length));
        MTEST_CHECK_STR(string, label(text, thread, i), concurrent_rule);
    }
}

static void allocate_memory(int thread)
{
    for (int round = 0; round < ROUNDS; round++) {
        void *blocks[HELD];
        for (int i = 0; i < HELD; i++) {
            MTEST_CALL(MPI_Alloc_mem(4 << i, MPI_INFO_NULL, &blocks[i]));
            MTest_Fill(blocks[i], 4 << i, thread, i);
        }
        for (int i = 0; i < HELD; i++) {
            MTEST_CHECK_FILLED(blocks[i], 4 << i, thread, i, concurrent_rule);
            MTEST_CALL(MPI_Free_mem(blocks[i]));
        }
    }
}

int main(int argc, char **argv)
{
    static const CrewCase cases[] = {
        {"datatypes built on one", make_datatypes},
        {"datatypes decoded", decode_datatypes},
        {"operations", make_operations},
        {"groups", make_groups},
        {"info objects", make_infos},
        {"keys of one info object", edit_one_info},
        {"the name of one communicator", rename_one_communicator},
        {"error handlers", call_error_handlers},
        {"error codes", add_error_codes},
        {"memory", allocate_memory},
    };
    if (!start_at_level(&argc, &argv, MPI_THREAD_MULTIPLE))
        return MTest_Done();
    for (size_t i = 0; i < MTEST_COUNT(cases); i++) {
        if (!MTest_Case("%s", cases[i].name))
            continue;
        MTEST_CALL(MPI_Type_contiguous(1, MPI_INT, &shared_type));
        MTEST_CALL(MPI_Type_commit(&shared_type));
        MTEST_CALL(MPI_Info_create(&shared_info));
        MTEST_CALL(MPI_Info_set(shared_info, "shared", "by all"));
        run_crew(cases[i].work);
        MTEST_CALL(MPI_Info_free(&shared_info));
        MTEST_CALL(MPI_Type_free(&shared_type));
    }
    return MTest_Done();
}
