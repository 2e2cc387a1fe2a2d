/* Groups together with what the model says of them, and the constructors applied to both. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include "model/mtest_sets.h"

typedef struct {
    MPI_Group group;
    MTestSet set;
} Sample;

/* The empty and the predefined groups, every arrangement of three processes, and some drawn at
 * random. They stay until free_samples. */
int make_samples(const Sample **samples);
void free_samples(void);

typedef enum { UNION, INTERSECTION, DIFFERENCE, SET_OPERATIONS } SetOperation;
extern const char *const set_operation_names[];

typedef struct {
    int count;
    int triplets[MTEST_MAX_MEMBERS][3];
} Ranges;

/* Each makes one call and checks the new group, which the caller frees. */
Sample combine(SetOperation operation, const Sample *first, const Sample *second);
Sample select_ranks(const Sample *from, MTestSet ranks, bool exclude);
Sample select_ranges(const Sample *from, const Ranges *ranges, bool exclude);

/* 0 to size - 1. */
MTestSet all_ranks(int size);
/* Up to four triplets that name no rank twice. */
Ranges random_ranges(int size, MTestRandom *random);

/* MPI_Group_compare, and MPI_Group_translate_ranks of the given ranks of `first`. */
void check_comparison(const Sample *first, const Sample *second);
void check_translation(const Sample *first, const int *ranks, int count, const Sample *second);

#endif
