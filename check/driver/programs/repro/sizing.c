/* Its private names are also those of sizes.c. */
#include "sizing.h"

#define UNIT MPI_BYTE

typedef struct {
    MPI_Datatype type;
} Item;

static const char rule[] = "MPI-5.0 5.1.5: the size counts the bytes";

static Item make(int bytes)
{
    Item item;
    MTEST_CALL(MPI_Type_contiguous(bytes, UNIT, &item.type));
    return item;
}

void check_size(int bytes)
{
    const Topic topic = {.rule = rule};
    Item item = make(bytes);
    int size = -1;
    MTEST_CALL(MPI_Type_size(item.type, &size));
    MTEST_CHECK_INT(size, bytes, topic.rule);
    MTEST_CALL(MPI_Type_free(&item.type));
}

void unused_helper(void)
{
}
