/* The predefined operations and three of our own, with what each should do to one element. */
#ifndef OPERATORS_H
#define OPERATORS_H

#include "model/mtest_types.h"

/* An MTestOp up to MTEST_MINLOC, or one of these. */
typedef int Operator;
enum {
    LEFTMOST = MTEST_REPLACE, /* of any type: the left operand */
    COMMUTING = MTEST_OPS,    /* of MPI_UINT32_T */
    ORDERED                   /* of MPI_UINT32_T: any exchange of operands shows */
};

bool is_user_defined(Operator op);
const char *operator_name(Operator op);
/* inout = in op inout */
void operator_apply(Operator op, const MTestBasic *basic, const void *in, void *inout);

/* Uses MPI_Op_create_c if `large` is set and the library has it. */
MPI_Op operator_create(Operator op, int commute, bool large);
/* Also takes MPI_OP_NULL. */
void operator_free(MPI_Op *handle);

/* Our functions know the layout of a datatype only while it is announced, and fail on others. If
 * the handle is MPI_DATATYPE_NULL, the layout goes for any. */
typedef struct Announcement {
    MPI_Datatype handle;
    const MTestType *type;
    struct Announcement *next;
} Announcement;

void announce(Announcement *announcement);
void withdraw(Announcement *announcement);

#endif
