#include "key.h"

#include <pthread.h>

typedef void function(void);

struct key *live_keys;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

const struct key *readable_keys(void)
{
    int level = MPI_THREAD_MULTIPLE;
    if (!before_init() && !after_finalize())
        PMPI_Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE ? NULL : live_keys;
}

const struct key *find_key(enum object object, int keyval)
{
    const struct key *key = keyval == MPI_KEYVAL_INVALID ? NULL : readable_keys();
    while (key && (key->object != object || key->keyval != keyval))
        key = key->next;
    return key;
}

int run_copy(const struct callback *call)
{
    if (call->key->object == TYPE)
        return ((MPI_Type_copy_attr_function *)call->key->copy)(
            call->type, call->keyval, call->extra, call->value, call->copied, call->flag);
    return ((MPI_Comm_copy_attr_function *)call->key->copy)(call->comm, call->keyval, call->extra,
                                                            call->value, call->copied, call->flag);
}

int run_delete(const struct callback *call)
{
    function *delete = call->key->delete;
    if (call->key->object == TYPE)
        return ((MPI_Type_delete_attr_function *)delete)(call->type, call->keyval, call->value,
                                                         call->extra);
    if (call->key->object == WIN)
        return ((MPI_Win_delete_attr_function *)delete)(call->win, call->keyval, call->value,
                                                        call->extra);
    return ((MPI_Comm_delete_attr_function *)delete)(call->comm, call->keyval, call->value,
                                                     call->extra);
}

static struct callback callback(const struct key *key, int keyval, void *value)
{
    return (struct callback){.key = key,
                             .comm = MPI_COMM_NULL,
                             .win = MPI_WIN_NULL,
                             .type = MPI_DATATYPE_NULL,
                             .keyval = keyval,
                             .extra = key->extra,
                             .value = value};
}

#define COPY_RELAY(Handle, member)                                                                 \
    static int copy_##member(Handle handle, int keyval, void *key, void *value, void *copied,      \
                             int *flag)                                                            \
    {                                                                                              \
        struct callback call = callback(key, keyval, value);                                       \
        call.member = handle;                                                                      \
        call.copied = copied;                                                                      \
        call.flag = flag;                                                                          \
        return on_copy(&call);                                                                     \
    }
#define DELETE_RELAY(Handle, member)                                                               \
    static int delete_##member(Handle handle, int keyval, void *value, void *key)                  \
    {                                                                                              \
        struct callback call = callback(key, keyval, value);                                       \
        call.member = handle;                                                                      \
        return on_delete(&call);                                                                   \
    }
COPY_RELAY(MPI_Comm, comm)
COPY_RELAY(MPI_Datatype, type)
DELETE_RELAY(MPI_Comm, comm)
DELETE_RELAY(MPI_Datatype, type)
DELETE_RELAY(MPI_Win, win)

/* Never freed: callbacks may come long after the key was. */
static struct key *new_key(enum object object, function *copy, function *delete, void *extra)
{
    struct key *key = allocate(sizeof *key);
    *key = (struct key){.object = object, .copy = copy, .delete = delete, .extra = extra};
    return key;
}

static int remember(struct key *key, const int *keyval, int error)
{
    static int created;
    pthread_mutex_lock(&lock);
    key->keyval = error == MPI_SUCCESS ? *keyval : MPI_KEYVAL_INVALID;
    key->serial = created++;
    key->next = live_keys;
    live_keys = key;
    pthread_mutex_unlock(&lock);
    return error;
}

static int *forget(enum object object, int *keyval)
{
    pthread_mutex_lock(&lock);
    struct key **link = &live_keys;
    while (*link && ((*link)->object != object || (*link)->keyval != *keyval))
        link = &(*link)->next;
    if (*link) {
        (*link)->freed = true;
        *link = (*link)->next;
    }
    pthread_mutex_unlock(&lock);
    return keyval;
}

/* In some libraries the predefined null callbacks are null pointers. Those pass through. */
int MPI_Comm_create_keyval(MPI_Comm_copy_attr_function *copy, MPI_Comm_delete_attr_function *delete,
                           int *keyval, void *extra)
{
    struct key *key = new_key(COMM, (function *)copy, (function *)delete, extra);
    return remember(key, keyval,
                    NEXT(MPI_Comm_create_keyval)(copy ? copy_comm : NULL,
                                                 delete ? delete_comm : NULL, keyval, key));
}

int MPI_Keyval_create(MPI_Copy_function *copy, MPI_Delete_function *delete, int *keyval,
                      void *extra)
{
    struct key *key = new_key(COMM, (function *)copy, (function *)delete, extra);
    key->mpi1 = true;
    return remember(
        key, keyval,
        NEXT(MPI_Keyval_create)(copy ? copy_comm : NULL, delete ? delete_comm : NULL, keyval, key));
}

int MPI_Type_create_keyval(MPI_Type_copy_attr_function *copy, MPI_Type_delete_attr_function *delete,
                           int *keyval, void *extra)
{
    struct key *key = new_key(TYPE, (function *)copy, (function *)delete, extra);
    return remember(key, keyval,
                    NEXT(MPI_Type_create_keyval)(copy ? copy_type : NULL,
                                                 delete ? delete_type : NULL, keyval, key));
}

/* No call duplicates a window, so its copy callback never runs. */
int MPI_Win_create_keyval(MPI_Win_copy_attr_function *copy, MPI_Win_delete_attr_function *delete,
                          int *keyval, void *extra)
{
    struct key *key = new_key(WIN, NULL, (function *)delete, extra);
    return remember(key, keyval,
                    NEXT(MPI_Win_create_keyval)(copy, delete ? delete_win : NULL, keyval, key));
}

int MPI_Comm_free_keyval(int *keyval)
{
    return NEXT(MPI_Comm_free_keyval)(forget(COMM, keyval));
}

int MPI_Keyval_free(int *keyval)
{
    return NEXT(MPI_Keyval_free)(forget(COMM, keyval));
}

int MPI_Type_free_keyval(int *keyval)
{
    return NEXT(MPI_Type_free_keyval)(forget(TYPE, keyval));
}

int MPI_Win_free_keyval(int *keyval)
{
    return NEXT(MPI_Win_free_keyval)(forget(WIN, keyval));
}
