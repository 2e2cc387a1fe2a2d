/* MPICH has no performance variables, enumerations or events unless it is built for them. So while
 * one of these faults is active, the batch offers its own, which count and report calls of
 * MPI_Recv. They are right but for that fault. MPITEST_FAULT_NONE=1 offers them without any. */
#include "fault.h"

// clang-format off
#define EACH_FAULT(X) \
    X(starts_running, "a new handle is already started") \
    X(starts_at_total, "a new handle of a counter starts at the process's total") \
    X(never_stops, "MPI_T_pvar_stop does nothing") \
    X(restart_clears, "MPI_T_pvar_start also resets") \
    X(start_all_skips, "starting all handles starts none") \
    X(stop_all_skips, "stopping all handles stops none") \
    X(all_is_global, "MPI_T_PVAR_ALL_HANDLES reaches into other sessions") \
    X(reset_all_refuses, "resetting all handles fails for a read-only one") \
    X(reset_does_nothing, "MPI_T_pvar_reset does nothing") \
    X(readreset_keeps, "MPI_T_pvar_readreset does not reset") \
    X(readreset_reads_late, "MPI_T_pvar_readreset reads after the reset") \
    X(write_does_nothing, "MPI_T_pvar_write does nothing") \
    X(writes_read_only, "a read-only variable can be written") \
    X(watermark_falls, "a high-water mark falls") \
    X(signed_counter, "a counter has the datatype MPI_COUNT") \
    X(index_ignores_class, "MPI_T_pvar_get_index ignores the class") \
    X(keeps_handle, "MPI_T_pvar_handle_free does not reset the handle") \
    X(items_alike, "two items of an enumeration have one name") \
    X(elements_overrun, "MPI_T_event_get_info fills more than num_elements entries") \
    X(first_callback_stays, "a second callback does not replace the first") \
    X(wrong_user_data, "an event callback gets null for user_data") \
    X(event_after_free, "events are raised after the free callback") \
    X(time_runs_back, "the timestamps of an ordered source fall") \
    X(read_first_element, "MPI_T_event_read always gives element 0") \
    X(no_hints, "MPI_T_event_handle_get_info gives MPI_INFO_NULL")
#define NUMBER(name, text) name,
#define ROW(name, text) {ROW_FAULT(#name, text)},
// clang-format on

enum { EACH_FAULT(NUMBER) };
static struct {
    struct fault fault;
} faults[] = {EACH_FAULT(ROW)};
FAULT_TABLE(faults)

#define HAS(name) (faults[name].fault.active)

static bool offered(void)
{
    bool any = getenv("MPITEST_FAULT_NONE");
    for (size_t i = 0; i < COUNT(faults); i++)
        any |= fault_strikes(&faults[i].fault);
    return any;
}

/* Defines a function whose body serves while the batch offers its own. */
// NOLINTBEGIN(bugprone-macro-parentheses): `arguments` brings its own
#define OWN(function, parameters, arguments)                                                       \
    static int own_##function parameters;                                                          \
    int function parameters                                                                        \
    {                                                                                              \
        return offered() ? own_##function arguments : NEXT(function) arguments;                    \
    }                                                                                              \
    static int own_##function parameters
// NOLINTEND(bugprone-macro-parentheses)

#define PUT(output, value) ((output) ? (void)(*(output) = (value)) : (void)0)

static int put_text(const char *text, char *buffer, int *length)
{
    if (length && buffer && *length > 0)
        snprintf(buffer, *length, "%s", text);
    PUT(length, (int)strlen(text) + 1);
    return MPI_SUCCESS;
}

enum { COUNTER, WATERMARK, STATE, VARIABLES };
static const int classes[] = {MPI_T_PVAR_CLASS_COUNTER, MPI_T_PVAR_CLASS_HIGHWATERMARK,
                              MPI_T_PVAR_CLASS_STATE};

static struct handle {
    MPI_T_pvar_session session; /* null while the place is free */
    int variable;
    bool started;
    unsigned long long value;
} handles[32];

static unsigned long long receives;

OWN(MPI_T_pvar_get_num, (int *count), (count))
{
    *count = VARIABLES;
    return MPI_SUCCESS;
}

// clang-format off
OWN(MPI_T_pvar_get_info,
    (int index, char *name, int *name_len, int *verbosity, int *class, MPI_Datatype *type,
     MPI_T_enum *enumtype, char *desc, int *desc_len, int *bind, int *readonly, int *continuous,
     int *atomic),
    (index, name, name_len, verbosity, class, type, enumtype, desc, desc_len, bind, readonly,
     continuous, atomic))
// clang-format on
{
    if (index >= VARIABLES)
        return MPI_T_ERR_INVALID_INDEX;
    PUT(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    PUT(class, classes[index]);
    PUT(type, index == STATE ? MPI_INT : HAS(signed_counter) ? MPI_COUNT : MPI_UNSIGNED_LONG_LONG);
    PUT(enumtype, index == STATE ? (MPI_T_enum)handles : MPI_T_ENUM_NULL);
    PUT(bind, MPI_T_BIND_NO_OBJECT);
    PUT(readonly, index != COUNTER);
    PUT(continuous, index != COUNTER);
    PUT(atomic, index == COUNTER);
    put_text("", desc, desc_len);
    return put_text("receives", name, name_len);
}

OWN(MPI_T_pvar_get_index, (const char *name, int class, int *index), (name, class, index))
{
    for (*index = 0; *index < VARIABLES && strcmp(name, "receives") == 0; ++*index)
        if (classes[*index] == class || HAS(index_ignores_class))
            return MPI_SUCCESS;
    return MPI_T_ERR_INVALID_NAME;
}

OWN(MPI_T_enum_get_info, (MPI_T_enum type, int *count, char *name, int *length),
    (type, count, name, length))
{
    (void)type;
    *count = 2;
    return put_text("parity", name, length);
}

OWN(MPI_T_enum_get_item, (MPI_T_enum type, int index, int *value, char *name, int *length),
    (type, index, value, name, length))
{
    (void)type;
    *value = index;
    return put_text(index && !HAS(items_alike) ? "odd" : "even", name, length);
}

OWN(MPI_T_pvar_handle_alloc,
    (MPI_T_pvar_session session, int index, void *object, MPI_T_pvar_handle *handle, int *count),
    (session, index, object, handle, count))
{
    struct handle *new = handles;
    (void)object;
    while (new->session)
        new ++;
    *new = (struct handle){session, index, HAS(starts_running), HAS(starts_at_total) * receives};
    *handle = (MPI_T_pvar_handle) new;
    *count = 1;
    return MPI_SUCCESS;
}

OWN(MPI_T_pvar_handle_free, (MPI_T_pvar_session session, MPI_T_pvar_handle *handle),
    (session, handle))
{
    (void)session;
    ((struct handle *)*handle)->session = NULL;
    if (!HAS(keeps_handle))
        *handle = MPI_T_PVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

typedef enum { START, STOP, RESET, WRITE, READ, READRESET } Action;

static int act_on_counter(Action action, struct handle *own, unsigned long long *value)
{
    if (action == START || (action == STOP && !HAS(never_stops)))
        own->started = action == START;
    if (action == WRITE && !HAS(write_does_nothing))
        own->value = *value;
    if (action >= READ)
        *value = action == READRESET && HAS(readreset_reads_late) ? 0 : own->value;
    if ((action == RESET && !HAS(reset_does_nothing)) || (action == START && HAS(restart_clears)) ||
        (action == READRESET && !HAS(readreset_keeps)))
        own->value = 0;
    return MPI_SUCCESS;
}

static int act_on_all(Action action, MPI_T_pvar_session session)
{
    if ((action == START && HAS(start_all_skips)) || (action == STOP && HAS(stop_all_skips)))
        return MPI_SUCCESS;
    for (struct handle *own = handles; own < handles + COUNT(handles); own++) {
        if (own->session != session && !(own->session && HAS(all_is_global)))
            continue;
        if (own->variable == COUNTER)
            act_on_counter(action, own, NULL);
        else if (action == RESET && HAS(reset_all_refuses))
            return MPI_T_ERR_PVAR_NO_WRITE;
    }
    return MPI_SUCCESS;
}

static int act(Action action, MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *value)
{
    struct handle *own = (struct handle *)handle;
    if (handle == MPI_T_PVAR_ALL_HANDLES)
        return action <= RESET ? act_on_all(action, session) : MPI_T_ERR_INVALID_HANDLE;
    if (!own || own->session != session)
        return MPI_T_ERR_INVALID_HANDLE;
    if (own->variable == COUNTER)
        return act_on_counter(action, own, value);
    if (action <= STOP)
        return MPI_T_ERR_PVAR_NO_STARTSTOP;
    if (action <= WRITE)
        return action == WRITE && HAS(writes_read_only) ? MPI_SUCCESS : MPI_T_ERR_PVAR_NO_WRITE;
    if (action == READRESET)
        return MPI_T_ERR_PVAR_NO_ATOMIC;
    if (own->variable == STATE)
        *(int *)value = (int)(receives % 2);
    else
        *(unsigned long long *)value = HAS(watermark_falls) ? receives % 2 : receives;
    return MPI_SUCCESS;
}

#define ACTION(function, action)                                                                   \
    OWN(function, (MPI_T_pvar_session session, MPI_T_pvar_handle handle), (session, handle))       \
    {                                                                                              \
        return act(action, session, handle, NULL);                                                 \
    }
#define ACTION_WITH(function, action, type)                                                        \
    OWN(function, (MPI_T_pvar_session session, MPI_T_pvar_handle handle, type value),              \
        (session, handle, value))                                                                  \
    {                                                                                              \
        return act(action, session, handle, (void *)value);                                        \
    }
ACTION(MPI_T_pvar_start, START)
ACTION(MPI_T_pvar_stop, STOP)
ACTION(MPI_T_pvar_reset, RESET)
ACTION_WITH(MPI_T_pvar_write, WRITE, const void *)
ACTION_WITH(MPI_T_pvar_read, READ, void *)
ACTION_WITH(MPI_T_pvar_readreset, READRESET, void *)

#ifdef HAVE_MPI_T_EVENT_GET_NUM
/* One source, and one event type with room for one registration. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
typedef MPI_T_event_registration Registration;

static struct listener {
    MPI_T_event_cb_function *callback;
    void *user_data;
} listeners[2]; /* at the lowest safety level, and at any other */

static void raise_event(int source, int tag)
{
    int elements[] = {source, tag + 1000};
    const struct listener *chosen = &listeners[!listeners[0].callback];
    if (chosen->callback)
        chosen->callback((MPI_T_event_instance)elements, (Registration)listeners,
                         MPI_T_CB_REQUIRE_NONE, HAS(wrong_user_data) ? NULL : chosen->user_data);
}

static int put_info(MPI_Info *info)
{
    return info ? PMPI_Info_create(info) : MPI_SUCCESS;
}

/* For a function whose own form is one expression. */
#define GIVES(function, parameters, arguments, ...)                                                \
    OWN(function, parameters, arguments)                                                           \
    {                                                                                              \
        return (__VA_ARGS__, MPI_SUCCESS);                                                         \
    }

// clang-format off
GIVES(MPI_T_source_get_num, (int *count), (count), *count = 1)
GIVES(MPI_T_event_get_num, (int *count), (count), *count = 1)
GIVES(MPI_T_source_get_info,
      (int index, char *name, int *name_len, char *desc, int *desc_len, MPI_T_source_order *order,
       MPI_Count *rate, MPI_Count *most, MPI_Info *info),
      (index, name, name_len, desc, desc_len, order, rate, most, info),
      put_text("calls", name, name_len), put_text("One tick a call", desc, desc_len),
      *order = MPI_T_SOURCE_ORDERED, *rate = 1, *most = INT32_MAX, put_info(info))
GIVES(MPI_T_event_handle_alloc, (int index, void *object, MPI_Info info, Registration *handle),
      (index, object, info, handle), *handle = (Registration)listeners)
GIVES(MPI_T_event_handle_set_info, (Registration handle, MPI_Info info), (handle, info), (void)0)
GIVES(MPI_T_event_handle_get_info, (Registration handle, MPI_Info *info), (handle, info),
      *info = MPI_INFO_NULL, put_info(HAS(no_hints) ? NULL : info))
GIVES(MPI_T_event_callback_set_info, (Registration handle, MPI_T_cb_safety level, MPI_Info info),
      (handle, level, info), (void)0)
GIVES(MPI_T_event_callback_get_info, (Registration handle, MPI_T_cb_safety level, MPI_Info *info),
      (handle, level, info), put_info(info))
GIVES(MPI_T_event_set_dropped_handler,
      (Registration handle, MPI_T_event_dropped_cb_function callback), (handle, callback), (void)0)
GIVES(MPI_T_event_read, (MPI_T_event_instance event, int at, void *data), (event, at, data),
      *(int *)data = ((int *)event)[HAS(read_first_element) ? 0 : at])
GIVES(MPI_T_event_copy, (MPI_T_event_instance event, void *data), (event, data),
      memcpy(data, event, 2 * sizeof(int)))
GIVES(MPI_T_event_get_source, (MPI_T_event_instance event, int *index), (event, index), *index = 0)
GIVES(MPI_T_event_get_timestamp, (MPI_T_event_instance event, MPI_Count *time), (event, time),
      *time = HAS(time_runs_back) ? 1000 - receives : receives)

OWN(MPI_T_event_get_info,
    (int index, char *name, int *name_len, int *verbosity, MPI_Datatype types[], MPI_Aint places[],
     int *count, MPI_T_enum *enumtype, MPI_Info *info, char *desc, int *desc_len, int *bind),
    (index, name, name_len, verbosity, types, places, count, enumtype, info, desc, desc_len, bind))
// clang-format on
{
    if (index != 0)
        return MPI_T_ERR_INVALID_INDEX;
    for (int i = 0; count && i < 2 && (i < *count || HAS(elements_overrun)); i++) {
        types[i] = MPI_INT;
        places[i] = i * (int)sizeof(int);
    }
    PUT(count, 2);
    PUT(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    PUT(enumtype, MPI_T_ENUM_NULL);
    PUT(bind, MPI_T_BIND_NO_OBJECT);
    put_text("receive", name, name_len);
    put_text("A call of MPI_Recv", desc, desc_len);
    return put_info(info);
}

OWN(MPI_T_event_get_index, (const char *name, int *index), (name, index))
{
    *index = 0;
    return strcmp(name, "receive") == 0 ? MPI_SUCCESS : MPI_T_ERR_INVALID_NAME;
}

OWN(MPI_T_source_get_timestamp, (int index, MPI_Count *time), (index, time))
{
    *time = receives;
    return index == 0 ? MPI_SUCCESS : MPI_T_ERR_INVALID_INDEX;
}

OWN(MPI_T_event_register_callback,
    (Registration handle, MPI_T_cb_safety level, MPI_Info info, void *data,
     MPI_T_event_cb_function callback),
    (handle, level, info, data, callback))
{
    struct listener *listener = &listeners[level != MPI_T_CB_REQUIRE_NONE];
    if (!(listener->callback && callback && HAS(first_callback_stays)))
        *listener = (struct listener){callback, data};
    return MPI_SUCCESS;
}

OWN(MPI_T_event_handle_free, (Registration handle, void *data, MPI_T_event_free_cb_function done),
    (handle, data, done))
{
    if (!HAS(event_after_free))
        memset(listeners, 0, sizeof listeners);
    if (done)
        done(handle, MPI_T_CB_REQUIRE_NONE, data);
    return MPI_SUCCESS;
}
#else
static void raise_event(int source, int tag)
{
    (void)source, (void)tag;
}
// NOLINTEND(misc-unused-parameters)
#endif

int MPI_Recv(void *data, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    receives++;
    for (size_t i = 0; i < COUNT(handles); i++)
        handles[i].value += handles[i].started;
    raise_event(source, tag);
    return NEXT(MPI_Recv)(data, count, type, source, tag, comm, status);
}
