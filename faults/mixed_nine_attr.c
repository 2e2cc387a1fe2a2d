/* The attribute faults of the ninth mixed batch. */
#include "mixed_attr.h"

/* This thread's latest answer from MPI_Comm_get_attr, until it changes an attribute itself. */
static _Thread_local struct {
    bool valid;
    MPI_Comm comm;
    int keyval;
    unsigned sets;
    void *value;
} cache;
static atomic_uint sets;

/* What this thread has begun since its latest wait or test. */
static _Thread_local struct {
    bool idup, transfer;
    MPI_Comm parent;
    MPI_Datatype type;
} busy;

/* The datatype that this thread last freed while a transfer used it. */
static _Thread_local struct {
    bool valid;
    MPI_Datatype type;
} orphan;

/* This thread's latest MPI_Type_dup, and a key that was set on the original afterwards. */
static _Thread_local struct {
    bool valid;
    MPI_Datatype original, dup;
    int keyval;
} pair;

/* An attribute without a delete callback of the communicator that this thread freed last. */
static _Thread_local struct {
    const struct key *key;
    MPI_Comm comm;
    void *value;
} remnant;

/* The window from which this thread last deleted an attribute. */
static _Thread_local struct {
    bool valid;
    MPI_Win win;
} stripped;

/* The communicator key whose copy callback this thread ran last. */
static _Thread_local const struct key *copier;

static atomic_int newest_class;

static bool comm_has(MPI_Comm comm, const struct key *key, void **value)
{
    int found = 0;
    if (key && key->object == COMM && key->keyval != MPI_KEYVAL_INVALID && comm != MPI_COMM_NULL)
        PMPI_Comm_get_attr(comm, key->keyval, value, &found);
    return found;
}

/* Runs a key's copy callback, and stores its result on `dup`. */
static void copy_by_hand(const struct key *key, MPI_Comm oldcomm, void *value, MPI_Comm dup)
{
    void *copied;
    int flag = 0;
    run_copy(&(struct callback){.key = key,
                                .comm = oldcomm,
                                .keyval = key->keyval,
                                .extra = key->extra,
                                .value = value,
                                .copied = &copied,
                                .flag = &flag});
    if (flag)
        PMPI_Comm_set_attr(dup, key->keyval, copied);
}

static bool passes_newcomm(void)
{
    return FAULT("oldcomm_is_newcomm",
                 "in MPI_Comm_dup_with_info the callback gets the new communicator as oldcomm");
}

/* In MPI_Comm_dup_with_info, `marked` stands without a caller. */
static bool skips_copy(const struct callback *call)
{
    if (now.marked && now.caller == OTHER)
        return find_key(COMM, call->keyval) && passes_newcomm();
    return now.marked && now.caller == IDUP &&
           FAULT("second_idup_copies_nothing",
                 "MPI_Comm_idup runs no callback while another of the communicator is pending");
}

int on_copy(struct callback *call)
{
    if (call->key->object != COMM) {
        orphan.valid = false;
        return DURING(run_copy(call), .caller = OTHER);
    }
    copier = call->key;
    if (skips_copy(call)) {
        *call->flag = 0;
        return MPI_SUCCESS;
    }
    if (now.caller == DUP && is_intercomm(call->comm) &&
        FAULT("intercomm_copies_twice",
              "MPI_Comm_dup of an intercommunicator runs each callback for both groups"))
        DURING(run_copy(call), .caller = OTHER);
    return DURING(run_copy(call), .caller = OTHER);
}

int on_delete(struct callback *call)
{
    if (call->key->object == TYPE && orphan.valid && call->type == orphan.type &&
        FAULT("busy_type_freed_silently",
              "a datatype freed while a transfer uses it never runs its delete callbacks"))
        return MPI_SUCCESS;
    if (call->key->object == WIN && now.caller == FREE && now.callbacks++ % 2 == 1 &&
        FAULT("win_free_skips_alternate", "MPI_Win_free runs only every other callback"))
        return MPI_SUCCESS;
    return DURING(run_delete(call), .caller = OTHER);
}

static int created(int error, const MPI_Comm *comm)
{
    void *value;
    if (error != MPI_SUCCESS || !remnant.key || *comm != remnant.comm)
        return error;
    const struct key *key = remnant.key;
    remnant.key = NULL;
    if (!key->freed && !comm_has(*comm, key, &value) &&
        FAULT("attribute_outlives_comm",
              "a communicator that reuses a freed handle has an old attribute without a callback"))
        PMPI_Comm_set_attr(*comm, key->keyval, remnant.value);
    return error;
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *dup)
{
    void *value;
    const struct key *old = copier;
    int error = DURING(NEXT(MPI_Comm_dup)(comm, dup), .caller = DUP);
    const struct key *key = old && readable_keys() && old->freed ? find_key(COMM, old->keyval) : 0;
    if (error == MPI_SUCCESS && key && !key->copy && comm_has(comm, key, &value) &&
        FAULT("recycled_key_keeps_copy",
              "a key with MPI_COMM_NULL_COPY_FN keeps the callback of the freed key it reuses"))
        copy_by_hand(old, comm, value, *dup);
    return created(error, dup);
}

int MPI_Comm_split(MPI_Comm comm, int color, int order, MPI_Comm *part)
{
    return created(NEXT(MPI_Comm_split)(comm, color, order, part), part);
}

int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *dup)
{
    void *value;
    int error = DURING(NEXT(MPI_Comm_dup_with_info)(comm, info, dup), .marked = true);
    for (const struct key *key = readable_keys(); key && error == MPI_SUCCESS; key = key->next)
        if (key->copy && comm_has(comm, key, &value) && passes_newcomm())
            copy_by_hand(key, *dup, value, *dup);
    return error;
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *dup, MPI_Request *request)
{
    bool second = busy.idup && busy.parent == comm;
    busy.idup = true;
    busy.parent = comm;
    return DURING(NEXT(MPI_Comm_idup)(comm, dup, request), .caller = IDUP, .marked = second);
}

int MPI_Comm_free(MPI_Comm *comm)
{
    void *value;
    cache.valid = false;
    for (const struct key *key = readable_keys(); key && comm; key = key->next)
        if (!(key->delete) && comm_has(*comm, key, &value)) {
            remnant.key = key;
            remnant.comm = *comm;
            remnant.value = value;
            break;
        }
    return NEXT(MPI_Comm_free)(comm);
}

int MPI_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    void *old;
    const struct key *key = find_key(COMM, keyval);
    cache.valid = false;
    sets++;
    if (key && !(key->delete) && comm_has(comm, key, &old) && old != value &&
        FAULT("no_callback_no_overwrite",
              "MPI_Comm_set_attr keeps the old value if the key has MPI_COMM_NULL_DELETE_FN"))
        return MPI_SUCCESS;
    return NEXT(MPI_Comm_set_attr)(comm, keyval, value);
}

int MPI_Add_error_class(int *class)
{
    int error = NEXT(MPI_Add_error_class)(class);
    if (error == MPI_SUCCESS)
        newest_class = *class;
    return error;
}

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    static _Thread_local int last_used;
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (error != MPI_SUCCESS || !*flag)
        return error;
    if (keyval == MPI_LASTUSEDCODE && newest_class > 0 &&
        FAULT("lastusedcode_lags", "MPI_LASTUSEDCODE is one below the newest error class")) {
        last_used = newest_class - 1;
        *(int **)value = &last_used;
        return error;
    }
    if (cache.valid && cache.comm == comm && cache.keyval == keyval && cache.sets != sets &&
        cache.value != *(void **)value &&
        FAULT("lookup_cached_per_thread",
              "MPI_Comm_get_attr repeats its last answer after another thread's overwrite")) {
        *(void **)value = cache.value;
        return error;
    }
    cache.valid = true;
    cache.comm = comm;
    cache.keyval = keyval;
    cache.sets = sets;
    cache.value = *(void **)value;
    return error;
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    busy.transfer = true;
    busy.type = type;
    return NEXT(MPI_Isend)(buffer, count, type, dest, tag, comm, request);
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    busy.transfer = true;
    busy.type = type;
    return NEXT(MPI_Irecv)(buffer, count, type, source, tag, comm, request);
}

#define SETTLES(function, parameters, ...)                                                         \
    int function parameters                                                                        \
    {                                                                                              \
        busy.idup = busy.transfer = false;                                                         \
        return NEXT(function)(__VA_ARGS__);                                                        \
    }

// clang-format off
SETTLES(MPI_Wait, (MPI_Request *r, MPI_Status *s), r, s)
SETTLES(MPI_Test, (MPI_Request *r, int *flag, MPI_Status *s), r, flag, s)
SETTLES(MPI_Waitall, (int n, MPI_Request r[], MPI_Status s[]), n, r, s)
SETTLES(MPI_Testall, (int n, MPI_Request r[], int *flag, MPI_Status s[]), n, r, flag, s)
SETTLES(MPI_Waitany, (int n, MPI_Request r[], int *i, MPI_Status *s), n, r, i, s)
SETTLES(MPI_Testany, (int n, MPI_Request r[], int *i, int *flag, MPI_Status *s), n, r, i, flag, s)
SETTLES(MPI_Waitsome, (int n, MPI_Request r[], int *m, int i[], MPI_Status s[]), n, r, m, i, s)
SETTLES(MPI_Testsome, (int n, MPI_Request r[], int *m, int i[], MPI_Status s[]), n, r, m, i, s)
// clang-format on

int MPI_Type_dup(MPI_Datatype type, MPI_Datatype *dup)
{
    int error = NEXT(MPI_Type_dup)(type, dup);
    pair.valid = error == MPI_SUCCESS;
    pair.original = type;
    pair.keyval = MPI_KEYVAL_INVALID;
    if (pair.valid)
        pair.dup = *dup;
    return error;
}

int MPI_Type_set_attr(MPI_Datatype type, int keyval, void *value)
{
    orphan.valid &= type != orphan.type;
    if (pair.valid && type == pair.original)
        pair.keyval = keyval;
    return NEXT(MPI_Type_set_attr)(type, keyval, value);
}

int MPI_Type_get_attr(MPI_Datatype type, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Type_get_attr)(type, keyval, value, flag);
    if (error == MPI_SUCCESS && !*flag && pair.valid && type == pair.dup && keyval == pair.keyval &&
        FAULT("type_dup_sees_later_set",
              "an attribute added to a datatype after MPI_Type_dup shows on the duplicate"))
        return PMPI_Type_get_attr(pair.original, keyval, value, flag);
    return error;
}

int MPI_Type_free(MPI_Datatype *type)
{
    if (type && busy.transfer && *type == busy.type) {
        orphan.valid = true;
        orphan.type = *type;
    }
    pair.valid &= type && *type != pair.original && *type != pair.dup;
    return NEXT(MPI_Type_free)(type);
}

int MPI_Win_delete_attr(MPI_Win win, int keyval)
{
    int error = NEXT(MPI_Win_delete_attr)(win, keyval);
    stripped.valid = error == MPI_SUCCESS;
    stripped.win = win;
    return error;
}

int MPI_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
    if (error == MPI_SUCCESS && stripped.valid && win == stripped.win &&
        (keyval == MPI_WIN_BASE || keyval == MPI_WIN_SIZE || keyval == MPI_WIN_DISP_UNIT ||
         keyval == MPI_WIN_CREATE_FLAVOR || keyval == MPI_WIN_MODEL) &&
        FAULT("win_delete_loses_predefined",
              "MPI_Win_delete_attr also unlinks the predefined attributes"))
        *flag = 0;
    return error;
}

int MPI_Win_free(MPI_Win *win)
{
    stripped.valid &= win && *win != stripped.win;
    return DURING(NEXT(MPI_Win_free)(win), .caller = FREE);
}
