/* Communicators that are held only so that the ranks differ in their free context ids. */
#include "hooks.h"

static struct held {
    MPI_Comm comm;
    struct held *next;
} * held;

void MTestCommRandomize(void)
{
    /* The sequence is part of the interface: tests go on to draw from it. */
    srand((unsigned)MTest_Rank());
    for (int copies = rand() % 4; copies > 0; copies--) { /* NOLINT(cert-msc30-c,cert-msc50-cpp) */
        struct held *copy = MTest_Zeroed(1, sizeof *copy);
        *copy = (struct held){MPI_COMM_NULL, held};
        held = copy;
        mtest_print_if_error(MPI_Comm_dup(MPI_COMM_SELF, &copy->comm));
    }
}

void mtest_release_context_ids(void)
{
    while (held) {
        struct held *copy = held;
        held = copy->next;
        if (copy->comm != MPI_COMM_NULL)
            mtest_print_if_error(MPI_Comm_free(&copy->comm));
        free(copy);
    }
}
