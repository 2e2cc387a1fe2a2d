/* Families of types, cut along the lines where libraries break. Each gets a case of its own. */
#ifndef DATATYPE_FAMILIES_H
#define DATATYPE_FAMILIES_H

#include "checks.h"
#include "shapes.h"

/* What follows from the type map, yet no known library agrees with. It is only advised. */
typedef enum { UNDISPUTED, BOUNDS_DISPUTED, ALL_BOUNDS_DISPUTED } Dispute;

/* One type of a family. All of it is the same on every rank. */
typedef struct {
    const MTestType *type;
    /* Of the constructors. */
    Form form;
    /* Counts the samples of the family. */
    int number;
    /* How many items, from 1 to 3, may be moved at once. */
    int items;
    Dispute dispute;
} Sample;

typedef struct {
    /* The cases are named "TITLE: FAMILY". */
    const char *title;
    /* The handle is committed if data is moved, and is freed afterwards. */
    void (*check)(MPI_Datatype handle, const Sample *sample);
    /* Null for all. A family of which nothing is wanted gets no case. */
    bool (*wants)(const MTestType *type);
    /* About the most types to take from one family. */
    int most;
    bool moves_data;
    /* Whether each type is built in every form, rather than in one drawn at random. */
    bool every_form;
} Survey;

void survey_families(const Survey *survey);
/* Within the current case, so without the drawn family on which libraries fail by chance. */
void survey_in_one_case(const Survey *survey);

/* As MTest_RandomType, to a random depth. Short shares are left to their own family. */
MTestType *draw_nested(MTestRandom *random, MTestTypeOptions options);
/* Whether the library would stay within a buffer of this type. A failed check if not. */
bool check_reach(MPI_Datatype handle, const MTestType *type);
/* Names the type in the checks that fail. */
void show_type(const MTestType *type, Form form);

bool has_entries(const MTestType *type);
bool is_empty(const MTestType *type);
bool is_mixed(const MTestType *type);

#endif
