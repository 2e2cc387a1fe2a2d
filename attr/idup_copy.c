/* MPI_Comm_idup_with_info gives the duplicate exactly the attributes that their copy callbacks
 * agree to copy. */
#include "mpitest.h"

static void check_copy(MPI_Comm_copy_attr_function *copy, bool inherited)
{
#ifdef HAVE_MPI_COMM_IDUP_WITH_INFO
    static const char rule[] = "MPI-5.0 7.7.2: the copy callback decides what a duplicate inherits";
    int key, found = -1, payload = 0;
    void *value = NULL;
    MPI_Comm dup;
    MPI_Request request;

    MTEST_CALL(MPI_Comm_create_keyval(copy, MPI_COMM_NULL_DELETE_FN, &key, NULL));
    MTEST_CALL(MPI_Comm_set_attr(MPI_COMM_WORLD, key, &payload));
    MTEST_CALL(MPI_Comm_idup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &dup, &request));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));

    MTEST_CALL(MPI_Comm_get_attr(dup, key, &value, &found));
    if (MTEST_CHECK_INT(!!found, inherited, rule) && found)
        MTEST_CHECK_PTR(value, &payload, rule);

    MTEST_CALL(MPI_Comm_free(&dup));
    MTEST_CALL(MPI_Comm_delete_attr(MPI_COMM_WORLD, key));
    MTEST_CALL(MPI_Comm_free_keyval(&key));
#else
    (void)copy;
    (void)inherited;
    MTest_Missing("MPI_Comm_idup_with_info", 4, 0);
#endif
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (MTest_Case("dup callback"))
        check_copy(MPI_COMM_DUP_FN, true);
    if (MTest_Case("null callback"))
        check_copy(MPI_COMM_NULL_COPY_FN, false);
    return MTest_Done();
}
