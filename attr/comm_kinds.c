/* Every kind of communicator holds attributes, and only a duplicate starts with any. */
#include "model.h"
#include "model/mtest_comms.h"

static Object *make(const MTestCommKind *kind)
{
    MPI_Comm comm = MTest_MakeComm(kind);
    if (comm == MPI_COMM_NULL)
        return NULL;
    return adopt(kind->name, comm_handle(comm), kind->traits & MTEST_COMM_PREDEFINED);
}

/* The world is the peer of new intercommunicators, so it gets the attributes too. They have no
 * delete callbacks, which would also run for a library's private duplicates. */
static void inherits_nothing(const MTestCommKind *kind)
{
    Object *parent = make(MTest_CommKind(kind->parent)), *world = make(MTest_CommKind("world"));
    const Copy willing[] = {COPY_SAME, DUP_FN};
    for (size_t i = 0; i < MTEST_COUNT(willing); i++) {
        Key *key = create_key(COMM, willing[i], NULL_DELETE_FN);
        set_attribute(world, key, fresh_value());
        set_attribute(parent, key, fresh_value());
    }
    set_attribute(parent, create_key(COMM, NULL_COPY_FN, DELETE_OWN), fresh_value());

    tolerate_copies(true);
    MPI_Comm comm = kind->derive(parent->handle.comm);
    tolerate_copies(false);
    if (comm != MPI_COMM_NULL)
        adopt(kind->constructor, comm_handle(comm), false);
    check_attributes("MPI-5.0 7.7.1: attributes pass to another communicator only by duplication");
}

static void holds(const MTestCommKind *kind)
{
    Object *comm = make(kind);
    if (!comm)
        return;
    set_assorted_attributes(comm);
    for (Duplication how = 0; how < DUPLICATION_COUNT; how++)
        if (can_duplicate(COMM, how))
            duplicate(comm, how);
    check_attributes("MPI-5.0 7.7.2: a key serves any communicator, and its duplicates");
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (const MTestCommKind *kind = MTest_CommKinds(); kind->name; kind++) {
        if (kind->parent && !(kind->traits & MTEST_COMM_DUPLICATE) &&
            MTest_Case("inherits nothing: %s", kind->name) && MTest_NeedComm(kind)) {
            inherits_nothing(kind);
            clean_up();
        }
        if (MTest_Case("holds and copies: %s", kind->name) && MTest_NeedComm(kind)) {
            holds(kind);
            clean_up();
        }
    }
    for (const MTestCommKind *kind = MTest_UnchangedCommKinds(); kind->name; kind++)
        if (MTest_Case("inherits nothing, with the same members: %s", kind->name) &&
            MTest_NeedComm(kind)) {
            inherits_nothing(kind);
            clean_up();
        }
    return MTest_Done();
}
