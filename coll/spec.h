/* All that there is to choose about one collective call. Every member chooses alike. */
#ifndef SPEC_H
#define SPEC_H

#include "area.h"
#include "operators.h"
#include "party.h"

typedef enum { APART, IN_PLACE, INTER, SETTINGS } Setting;

/* How the lengths of blocks differ, where they may. */
typedef enum { EVEN, UNEVEN, SOME_EMPTY, MOST_EMPTY, SPREADS } Spread;

/* Who uses the shape of the spec. The others use bare leaves. */
typedef enum {
    EVERYONE,
    SENDERS,
    RECEIVERS,
    EVEN_MEMBERS,
    ODD_MEMBERS,
    EACH_ITS_OWN /* no matter the shape of the spec */
} Typing;

/* What goes into the arguments that are not significant. */
typedef enum { AS_IF_SIGNIFICANT, UNRELATED, NULLS } Filler;

typedef enum { OWN_ADDRESSES, SEND_FROM_BOTTOM, RECEIVE_AT_BOTTOM, NULL_BUFFERS } Addressing;

typedef struct {
    Function function;
    const Party *party;
    bool in_place;
    int root;   /* a member, counting round and round */
    int leaves; /* of a block, roughly */
    Spread spread;
    Placement placement;
    const MTestBasic *leaf; /* null for a structure */
    Shape shape;
    Typing typing;
    bool one_signature;  /* even in MPI_Alltoallw */
    bool no_lone_column; /* a buffer of one block takes another shape instead */
    Operator op;
    bool signless; /* the values mean the same with a sign and without */
    Filler filler;
    Addressing addressing;
    int starts;        /* of a persistent request */
    bool loaded_early; /* the first inputs are there before that request is made */
    uint64_t salt;
} Spec;

/* Libraries set aside the true extent for each item, which for columns is the square of the length.
 * Running out of memory is no defect, so longer blocks take another shape. */
enum { MAX_COLUMN_LEAVES = 2000 };

/* A generator that depends on the spec and the three numbers alone. */
MTestRandom spec_random(const Spec *spec, int purpose, int one, int other);
void spec_describe(const Spec *spec, char *text, size_t size);

bool has_setting(Kind kind, Setting setting);

/* Every choice is drawn, short of nulls, empty calls and long blocks. */
Spec draw_spec(Function function, Setting setting, MTestRandom *random);

/* The classes of datatype and operation, and of short lengths. Each draws one of its class. */
enum { CONTENTS = 6, LENGTHS = 4 };
void draw_content(Spec *spec, int content, MTestRandom *random);
void draw_length(Spec *spec, int length, MTestRandom *random);

#endif
