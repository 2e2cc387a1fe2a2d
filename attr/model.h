/* A model of caching. Each function makes the MPI call, does the same to the model, and checks
 * that exactly the callbacks which the model predicts have run, with the right arguments. */
#ifndef ATTR_MODEL_H
#define ATTR_MODEL_H

#include "calls.h"

typedef struct Key {
    struct Key *next;
    Class class;
    int number;
    Copy copy;
    Delete delete;
    void *state;
    bool freed;
} Key;

typedef struct Object {
    struct Object *next;
    char name[80];
    Handle handle;
    struct Attribute *attributes;
    /* The datatype that this one was built from, and which the library may keep alive for it. */
    const struct Object *source;
    /* Of a nonblocking duplication; until it completes the object is under construction. */
    MPI_Request request;
    bool predefined, under_construction, freed;
} Object;

typedef enum { DUP, DUP_WITH_INFO, IDUP, IDUP_WITH_INFO, DUPLICATION_COUNT } Duplication;
extern const char *const duplication_names[DUPLICATION_COUNT];

/* The calls through which communicators are reached from now on. */
void use_comm_calls(const Calls *calls);
const Calls *calls_for(Class class);

/* Differs by rank and from call to call, and uses every byte of a pointer. */
void *fresh_value(void);
/* Values that a library could mistake for "none", truncate or extend. */
enum { AWKWARD_VALUE_COUNT = 12 };
void *awkward_value(int index);

Key *create_key(Class class, Copy copy, Delete delete);
Key *create_key_with_state(Class class, Copy copy, Delete delete, void *state);
void free_key(Key *key);
/* By number. Some libraries depend on the order, which would else be left to earlier cases. */
void sort_keys(Key **unsorted, size_t count);

/* Enters an object that has no attributes yet. A predefined one may be entered again. */
Object *adopt(const char *name, Handle handle, bool predefined);
void free_object(Object *object);
void disconnect(Object *comm);

void set_attribute(Object *object, const Key *key, void *value);
void delete_attribute(Object *object, const Key *key);
bool has_attribute(const Object *object, const Key *key);
bool has_higher_key(const Object *object, const Key *key);
/* One attribute for every pair of a copy and a delete callback. */
void set_assorted_attributes(Object *object);

/* Whether the library has this call for this class. */
bool can_duplicate(Class class, Duplication how);
Object *duplicate(const Object *original, Duplication how);
Object *start_duplicate(const Object *original, Duplication how);
void finish_duplicate(Object *copy);
/* The standard does not forbid a library to duplicate a communicator for its own use. While this
 * is on, a copy callback is only advised against. */
void tolerate_copies(bool tolerated);

/* Reads the attribute, and compares it with the model. */
void check_attribute(const Object *object, const Key *key, const char *rule);
/* The same for every object and every key that have not been freed. */
void check_attributes(const char *rule);

/* Checks and frees all that is left, and starts afresh. */
void clean_up(void);

#endif
