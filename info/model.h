/* An info object together with the pairs that it must hold. */
#ifndef INFO_MODEL_H
#define INFO_MODEL_H

#include "mpitest.h"

/* An int output before the call. No call has it as a result. */
enum { UNSET = -12345 };

/* Whether the limits count the null is contested, so these are the lengths that surely fit. */
enum {
    LONGEST_KEY = MPI_MAX_INFO_KEY - 1,
    LONGEST_VALUE = MPI_MAX_INFO_VAL > 4096 ? 4096 : MPI_MAX_INFO_VAL - 1
};

typedef struct {
    char *key, *value;
} Pair;

typedef struct {
    MPI_Info info;
    Pair *pairs;
    int count;
    /* The pairs are in the order of the library's numbers, and those must not change. */
    bool numbered;
} Model;

Model create(void);
/* Takes over an object that the library has filled, and believes what it lists. */
Model adopt(MPI_Info info);
Model duplicate(const Model *model);
void destroy(Model *model);

void set(Model *model, const char *key, const char *value);
/* Does nothing if the key is absent. */
void delete_key(Model *model, const char *key);
/* Null if the key is absent. */
const char *value_of(const Model *model, const char *key);

/* Each reads one key, present or not, with room for `room` bytes including the null. */
void check_get(const Model *model, const char *key, int room);
void check_get_string(const Model *model, const char *key, int room);
void check_valuelen(const Model *model, const char *key);
/* In all three ways, with just enough room. */
void check_key(const Model *model, const char *key);
/* The count, the numbering and every pair. */
void check_all(Model *model);

/* Whether MPI_Info_get_string applies. The second reports a skip or its absence if not. */
bool has_get_string(void);
bool need_get_string(void);

/* Writes `length` letters, which differ by `variant`, and a null. */
char *spell(char *text, int length, int variant);

#endif
