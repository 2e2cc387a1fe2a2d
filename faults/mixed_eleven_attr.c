/* The attribute faults of the eleventh mixed batch. */
#include "mixed_attr.h"

enum { RECENT = 8, BUCKETS = 8 };

/* This thread's latest communicators of one origin. */
struct recent {
    uintptr_t handles[RECENT];
    unsigned turn;
};
static _Thread_local struct recent from_group, from_idup;

/* The attribute that this thread deleted from a communicator last. */
static _Thread_local struct {
    const struct key *key;
    MPI_Comm comm;
    void *value;
} tombstone;

static atomic_bool tags_reserved, errors_added;

static void note(struct recent *recent, MPI_Comm comm)
{
    recent->handles[recent->turn++ % RECENT] = (uintptr_t)comm;
}

static uintptr_t *lookup(struct recent *recent, MPI_Comm comm)
{
    for (int i = 0; i < RECENT; i++)
        if (recent->handles[i] && recent->handles[i] == (uintptr_t)comm)
            return &recent->handles[i];
    return NULL;
}

static bool take(struct recent *recent, MPI_Comm comm)
{
    uintptr_t *slot = lookup(recent, comm);
    if (slot)
        *slot = 0;
    return slot;
}

static bool is_of(const struct key *key, enum object object)
{
    return key && key->object == object && key->keyval != MPI_KEYVAL_INVALID;
}

static bool comm_has(MPI_Comm comm, const struct key *key, void **value)
{
    int found = 0;
    if (is_of(key, COMM) && comm != MPI_COMM_NULL)
        PMPI_Comm_get_attr(comm, key->keyval, value, &found);
    return found;
}

/* Whether the key's copy callback agrees. If so, `value` is now the copy. */
static bool copies(const struct key *key, MPI_Comm comm, MPI_Datatype type, void **value)
{
    int flag = 0;
    run_copy(&(struct callback){.key = key,
                                .comm = comm,
                                .type = type,
                                .keyval = key->keyval,
                                .extra = key->extra,
                                .value = *value,
                                .copied = value,
                                .flag = &flag});
    return flag;
}

/* In a duplication, `now.callbacks` counts the copies, and `now.extra` is the first. */
int on_copy(struct callback *call)
{
    if (now.caller == DUP && now.marked &&
        FAULT("session_comm_not_copied",
              "a duplicate of a communicator from MPI_Comm_create_from_group inherits nothing")) {
        *call->flag = 0;
        return MPI_SUCCESS;
    }
    int error = DURING(run_copy(call), .caller = OTHER);
    if (error != MPI_SUCCESS || now.caller != DUP)
        return error;
    if (call->key->object == COMM && !*call->flag && now.callbacks > 0 &&
        FAULT("consent_sticks", "MPI_Comm_dup ignores a false flag that follows a true one")) {
        *call->flag = 1;
        *call->copied = call->value;
    }
    if (!*call->flag)
        return error;
    if (now.callbacks++ == 0)
        now.extra = *call->copied;
    if (call->key->object == TYPE && *call->copied != now.extra &&
        FAULT("type_dup_stores_first_value",
              "MPI_Type_dup stores the first callback's value under every key"))
        *call->copied = now.extra;
    return error;
}

int on_delete(struct callback *call)
{
    enum object object = call->key->object;
    if (now.caller == MUTED)
        return MPI_SUCCESS;
    if (object == COMM && now.caller == FREE && now.marked &&
        FAULT("idup_result_freed_silently",
              "freeing a communicator from MPI_Comm_idup runs no delete callback"))
        return MPI_SUCCESS;
    if (object == TYPE && now.caller == FREE && !call->key->copy &&
        FAULT("null_copy_no_delete",
              "MPI_Type_free skips the delete callback of a key with MPI_TYPE_NULL_COPY_FN"))
        return MPI_SUCCESS;
    if (object == TYPE && now.caller == SET &&
        FAULT("type_overwrite_deletes_twice",
              "MPI_Type_set_attr runs the callback twice on the old value"))
        DURING(run_delete(call), .caller = OTHER);
    return DURING(run_delete(call), .caller = OTHER);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *dup)
{
    void *value;
    int error = DURING(NEXT(MPI_Comm_dup)(comm, dup), .caller = DUP,
                       .marked = lookup(&from_group, comm) != NULL);
    const struct key *key = tombstone.key;
    if (error == MPI_SUCCESS && key && comm == tombstone.comm && readable_keys() && !key->freed &&
        key->copy && !comm_has(comm, key, &value) &&
        FAULT("deleted_attribute_copied", "MPI_Comm_dup copies the attribute deleted last")) {
        value = tombstone.value;
        if (copies(key, comm, MPI_DATATYPE_NULL, &value))
            PMPI_Comm_set_attr(*dup, key->keyval, value);
    }
    return error;
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *dup, MPI_Request *request)
{
    int error = NEXT(MPI_Comm_idup)(comm, dup, request);
    if (error == MPI_SUCCESS)
        note(&from_idup, *dup);
    return error;
}

#if MPI_VERSION >= 4
int MPI_Comm_create_from_group(MPI_Group group, const char *tag, MPI_Info info,
                               MPI_Errhandler handler, MPI_Comm *comm)
{
    int error = NEXT(MPI_Comm_create_from_group)(group, tag, info, handler, comm);
    if (error == MPI_SUCCESS && *comm != MPI_COMM_NULL)
        note(&from_group, *comm);
    return error;
}
#endif

int MPI_Comm_free(MPI_Comm *comm)
{
    MPI_Comm freed = comm ? *comm : MPI_COMM_NULL;
    take(&from_group, freed);
    if (freed == tombstone.comm)
        tombstone.key = NULL;
    return DURING(NEXT(MPI_Comm_free)(comm), .caller = FREE, .marked = take(&from_idup, freed));
}

int MPI_Comm_delete_attr(MPI_Comm comm, int keyval)
{
    const struct key *key = find_key(COMM, keyval);
    tombstone.key = comm_has(comm, key, &tombstone.value) ? key : NULL;
    tombstone.comm = comm;
    return NEXT(MPI_Comm_delete_attr)(comm, keyval);
}

int MPI_Attr_get(MPI_Comm comm, int keyval, void *value, int *flag)
{
    void *whole;
    if (!value || !find_key(COMM, keyval) ||
        !FAULT("mpi1_get_writes_int", "MPI_Attr_get writes only 32 bits of a program's value"))
        return NEXT(MPI_Attr_get)(comm, keyval, value, flag);
    int error = NEXT(MPI_Attr_get)(comm, keyval, &whole, flag);
    if (error == MPI_SUCCESS && *flag)
        memcpy(value, &whole, sizeof(int));
    return error;
}

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    static _Thread_local int bound;
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (error != MPI_SUCCESS || !*flag)
        return error;
    if (keyval == MPI_LASTUSEDCODE && !errors_added &&
        FAULT("lastusedcode_set_lazily",
              "MPI_LASTUSEDCODE is absent until an error class or code is added"))
        *flag = 0;
    if (keyval == MPI_TAG_UB && tags_reserved &&
        FAULT("tag_ub_shrinks",
              "MPI_TAG_UB is halved by the first MPI_Ibarrier, MPI_Ibcast or MPI_Iallreduce")) {
        bound = **(int **)value / 2;
        *(int **)value = &bound;
    }
    return error;
}

#define RAISES(flag, function, parameters, ...)                                                    \
    int function parameters                                                                        \
    {                                                                                              \
        (flag) = true;                                                                             \
        return NEXT(function)(__VA_ARGS__);                                                        \
    }

// clang-format off
RAISES(errors_added, MPI_Add_error_class, (int *class), class)
RAISES(errors_added, MPI_Add_error_code, (int class, int *code), class, code)
RAISES(tags_reserved, MPI_Ibarrier, (MPI_Comm c, MPI_Request *r), c, r)
RAISES(tags_reserved, MPI_Ibcast,
       (void *b, int n, MPI_Datatype t, int root, MPI_Comm c, MPI_Request *r), b, n, t, root, c, r)
RAISES(tags_reserved, MPI_Iallreduce,
       (const void *in, void *out, int n, MPI_Datatype t, MPI_Op op, MPI_Comm c, MPI_Request *r),
       in, out, n, t, op, c, r)
// clang-format on

int MPI_Type_dup(MPI_Datatype type, MPI_Datatype *dup)
{
    return DURING(NEXT(MPI_Type_dup)(type, dup), .caller = DUP);
}

int MPI_Type_set_attr(MPI_Datatype type, int keyval, void *value)
{
    return DURING(NEXT(MPI_Type_set_attr)(type, keyval, value), .caller = SET);
}

int MPI_Type_free(MPI_Datatype *type)
{
    return DURING(NEXT(MPI_Type_free)(type), .caller = FREE);
}

int MPI_Type_create_struct(int count, const int lengths[], const MPI_Aint starts[],
                           const MPI_Datatype types[], MPI_Datatype *type)
{
    MPI_Datatype member = count == 1 && types ? types[0] : MPI_DATATYPE_NULL;
    int error = NEXT(MPI_Type_create_struct)(count, lengths, starts, types, type);
    if (error != MPI_SUCCESS || member == MPI_DATATYPE_NULL)
        return error;
    for (const struct key *key = readable_keys(); key; key = key->next) {
        void *value;
        int found = 0;
        if (is_of(key, TYPE) && key->copy)
            PMPI_Type_get_attr(member, key->keyval, &value, &found);
        if (found &&
            FAULT("lone_member_inherits",
                  "a structure of one member copies that member's attributes") &&
            copies(key, MPI_COMM_NULL, member, &value))
            PMPI_Type_set_attr(*type, key->keyval, value);
    }
    return error;
}

int MPI_Win_set_attr(MPI_Win win, int keyval, void *value)
{
    int error = NEXT(MPI_Win_set_attr)(win, keyval, value);
    const struct key *own = error == MPI_SUCCESS ? find_key(WIN, keyval) : NULL;
    for (const struct key *key = own ? readable_keys() : NULL; key; key = key->next) {
        void *other;
        int found = 0;
        if (key != own && is_of(key, WIN) && (key->serial - own->serial) % BUCKETS == 0)
            PMPI_Win_get_attr(win, key->keyval, &other, &found);
        if (found &&
            FAULT("win_keys_collide",
                  "a window's attribute displaces those whose keys share its hash of 3 bits"))
            DURING(PMPI_Win_delete_attr(win, key->keyval), .caller = MUTED);
    }
    return error;
}
