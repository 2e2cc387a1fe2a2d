/* The sequences of communicators, written out for worlds of 1, 2 and 5. */
#include "mpitest.h"

static const char rule[] = "MPICH's mpitest.h: communicators";

enum getter { INTRA, INTRA_OR_SMALLER, INTER, BOTH };

/* A step is its return value, a colon, and the members in their order as world ranks. An
 * intercommunicator's left group comes first. "self" is MPI_COMM_SELF; nothing is null on all. */
static const struct {
    int world;
    enum getter getter;
    int min_size;
    const char *steps;
} sequences[] = {
    {1, INTRA_OR_SMALLER, 1, "1:world 2:0 3:0 4: 5:self 6: 7:0 8:0 "},
    {1, INTRA, 2, "4: 6: 7: 8: "},
    {1, INTER, 2, "1: 2: 3: 4: 5: 6: 7: "},
    {2, INTRA_OR_SMALLER, 1, "1:world 2:01 3:10 4:0 5:self 6:10 7:0 8:1 9:0 "},
    {2, INTRA_OR_SMALLER, 2, "1:world 2:01 3:10 6:10 7: 8: "},
    {2, INTER, 3, "3: 6: 7: "},
    {2, BOTH, 2, "1:world 2:01 3:10 6:10 7: 8: 1:0|1 2:0|1 3: 4:0|1 5:0|1 6: 7: "},
    {5, INTRA_OR_SMALLER, 1,
     "1:world 2:01234 3:43210 4:10 5:self 6:23401 7:024 8:234 9:0123 10:012 11:01 12:0 "},
    {5, INTRA_OR_SMALLER, 3, "1:world 2:01234 3:43210 6:23401 7:024 8:234 9:0123 10:012 "},
    {5, INTRA, 1, "1:world 2:01234 3:43210 4:10 5:self 6:23401 7: 8: "},
    {5, INTER, 2, "1:01|234 2:0|1234 3:01|234 4:01|234 5:01|234 6:1|234 7:1|34 "},
    {5, INTER, 4, "1:01|234 2:0|1234 3:01|234 4:01|234 5:01|234 6:1|234 "},
};

enum { TEXT_SIZE = 32 };

static void append_members(char *text, MPI_Comm comm, int (*get_group)(MPI_Comm, MPI_Group *))
{
    MPI_Group group, world;
    int size, member;
    MTEST_CALL(get_group(comm, &group));
    MTEST_CALL(MPI_Comm_group(MPI_COMM_WORLD, &world));
    MTEST_CALL(MPI_Group_size(group, &size));
    for (int rank = 0; rank < size; rank++) {
        MTEST_CALL(MPI_Group_translate_ranks(group, 1, &rank, world, &member));
        sprintf(text + strlen(text), "%d", member);
    }
    MTEST_CALL(MPI_Group_free(&world));
    MTEST_CALL(MPI_Group_free(&group));
}

static void describe(MPI_Comm comm, bool left, char *text)
{
    int inter;
    if (comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF) {
        snprintf(text, TEXT_SIZE, "%s", comm == MPI_COMM_WORLD ? "world" : "self");
    } else if (comm != MPI_COMM_NULL) {
        MTEST_CALL(MPI_Comm_test_inter(comm, &inter));
        append_members(text, comm, inter && !left ? MPI_Comm_remote_group : MPI_Comm_group);
        if (inter) {
            text[strlen(text)] = '|';
            append_members(text, comm, left ? MPI_Comm_remote_group : MPI_Comm_group);
        }
    }
}

static int get(enum getter getter, MPI_Comm *comm, int *left, int min_size)
{
    *left = MTest_Rank() == 0;
    return getter == INTRA   ? MTestGetIntracomm(comm, min_size)
           : getter == INTER ? MTestGetIntercomm(comm, left, min_size)
           : getter == BOTH  ? MTestGetComm(comm, min_size)
                             : MTestGetIntracommGeneral(comm, min_size, 1);
}

static void check_sequence(enum getter getter, int min_size, const char *expected)
{
    char steps[20 * TEXT_SIZE] = "";
    MPI_Comm comm;
    int step, left;
    while ((step = get(getter, &comm, &left, min_size))) {
        /* Ranks that are left out learn the members from the others. */
        unsigned char own[TEXT_SIZE] = "", all[TEXT_SIZE];
        describe(comm, left, (char *)own);
        MTEST_CALL(MPI_Allreduce(own, all, TEXT_SIZE, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD));
        sprintf(steps + strlen(steps), "%d:%s ", step, all);

        bool stays = comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF;
        MTEST_CHECK(*(getter == INTER ? MTestGetIntercommName() : MTestGetIntracommName()), rule);
        MTEST_CHECK_INT(MTestTestComm(comm), 0, rule);
        MTestFreeComm(&comm);
        MTEST_CHECK_INT(comm != MPI_COMM_NULL, stays, rule);
    }
    MTEST_CHECK(comm == MPI_COMM_NULL, rule);
    MTEST_CHECK_STR(steps, expected, rule);
}

static int copies;

static int count_copy(MPI_Comm comm, int key, void *extra, void *value, void *copy, int *flag)
{
    (void)comm, (void)key, (void)extra, (void)value, (void)copy;
    copies++;
    *flag = 0;
    return MPI_SUCCESS;
}

/* NOLINTBEGIN(cert-msc30-c,cert-msc50-cpp): the sequence of rand is what is tested. */
static void check_randomize(void)
{
    int key;
    MTEST_CALL(MPI_Comm_create_keyval(count_copy, MPI_COMM_NULL_DELETE_FN, &key, NULL));
    MTEST_CALL(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
    MTestCommRandomize();
    int next = rand();
    srand((unsigned)MTest_Rank());
    MTEST_CHECK_INT(copies, rand() % 4, rule);
    MTEST_CHECK_INT(next, rand(), rule);
    MTEST_CALL(MPI_Comm_free_keyval(&key));
}
/* NOLINTEND(cert-msc30-c,cert-msc50-cpp) */

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    /* Most getters have several rows, so this also shows that a sequence starts again. */
    for (size_t i = 0; i < MTEST_COUNT(sequences); i++)
        if (sequences[i].world == MTest_Size() && MTest_Case("sequence %zu", i))
            check_sequence(sequences[i].getter, sequences[i].min_size, sequences[i].steps);
    if (MTest_Case("randomize"))
        check_randomize();
    MTest_Finalize(0);
    return MTestReturnValue(0);
}
