/* Event sources and types, and the callbacks of whatever events some traffic raises. */
#include "tools.h"

#ifdef HAVE_MPI_T_EVENT_GET_NUM
#include <stdatomic.h>
#include <stddef.h>

enum { MOST_ELEMENTS = 64, MOST_BYTES = 1024, MOST_SOURCES = 64 };

/* What a callback can find wrong. It may run in a signal handler, so it only takes a note. */
typedef enum { ARGUMENTS, REPLACED, AFTER_FREE, META_DATA, ORDER, DATA, FAULTS } Fault;
static const char *const broken_rules[FAULTS] = {
    [ARGUMENTS] = "a callback gets its registration, a safety level and its user_data",
    [REPLACED] = "a callback that was replaced or removed is not called",
    [AFTER_FREE] = "the free callback comes once, and after the last event",
    [META_DATA] = "an event has a source and a timestamp",
    [ORDER] = "the timestamps of an ordered source do not fall",
    [DATA] = "MPI_T_event_read and MPI_T_event_copy give the same elements",
};

typedef struct {
    int count;
    MPI_Datatype types[MOST_ELEMENTS];
    MPI_Aint places[MOST_ELEMENTS];
} Layout;

typedef struct {
    const Entry *entry;
    MPI_T_event_registration registration;
    Layout layout;
    atomic_bool freed, retired;
    _Atomic MPI_Count latest[MOST_SOURCES];
} Listener;

static Catalog sources, events;
static Listener *listeners;
static int listener_count;
static atomic_int faults[FAULTS];
static atomic_bool judged[FAULTS];

static void note(bool holds, Fault fault)
{
    judged[fault] = true;
    faults[fault] += !holds;
}

static void expect_new_info(MPI_Info *info)
{
    int keys = UNSET;
    if (!MTEST_CHECK(*info != MPI_INFO_NULL, rule_of(EVENT, "hints come in a new info object")))
        return;
    MTEST_CALL(MPI_Info_get_nkeys(*info, &keys));
    MTEST_CALL(MPI_Info_free(info));
}

static void check_sources(void)
{
    const char *rule = "MPI-5.0 15.3.8: a source gives its time, or MPI_T_ERR_NOT_SUPPORTED";
    FOR_EACH (source, &sources) {
        MPI_T_source_order order;
        MPI_Count rate = UNSET, most = UNSET, time = UNSET;
        MPI_Info info = MPI_INFO_NULL;
        show_entry(source);
        MTEST_CALL(MPI_T_source_get_info(source->index, NULL, NULL, NULL, NULL, &order, &rate,
                                         &most, &info));
        MTEST_CHECK(rate > 0 && most > 0, rule_of(SOURCE, "a source tells its ticks"));
        expect_new_info(&info);
        const int code = MPI_T_source_get_timestamp(source->index, &time);
        if (code != MPI_T_ERR_NOT_SUPPORTED && MTEST_CHECK_INT(code, MPI_SUCCESS, rule))
            MTEST_CHECK_RANGE(time, 0, most, rule);
    }
}

static Layout layout_of(const Entry *event, int room, MPI_Info *info)
{
    Layout layout;
    MTest_Poison(&layout, sizeof layout);
    layout.count = room;
    MTEST_CALL(MPI_T_event_get_info(event->index, NULL, NULL, NULL, layout.types, layout.places,
                                    &layout.count, NULL, info, NULL, NULL, NULL));
    return layout;
}

static void check_layouts(void)
{
    static const char rule[] =
        "MPI-5.0 15.3.8: elements ascend from displacement 0; as many as fit "
        "are returned, with the number of all";
    FOR_EACH (event, &events) {
        MPI_Info info = MPI_INFO_NULL;
        show_entry(event);
        const Layout whole = layout_of(event, MOST_ELEMENTS, &info);
        expect_new_info(&info);
        for (int i = 0; i < whole.count && i < MOST_ELEMENTS; i++)
            MTEST_CHECK(i == 0 ? whole.places[i] == 0 : whole.places[i] > whole.places[i - 1],
                        rule);
        for (int room = 0; room < whole.count && room < MOST_ELEMENTS; room++) {
            const Layout cut = layout_of(event, room, NULL);
            MTEST_CHECK_INT(cut.count, whole.count, rule);
            MTEST_CHECK_BYTES(cut.types, whole.types, room * sizeof *cut.types, rule);
            MTEST_CHECK_BYTES(cut.places, whole.places, room * sizeof *cut.places, rule);
            MTEST_CHECK_POISON(&cut.types[room], sizeof *cut.types, rule);
            MTEST_CHECK_POISON(&cut.places[room], sizeof *cut.places, rule);
        }
    }
}

/* Null, with a note, if the arguments of a callback are not what was registered. */
static Listener *listener_of(MPI_T_event_registration registration, MPI_T_cb_safety safety,
                             void *user_data)
{
    note(safety == MPI_T_CB_REQUIRE_NONE || safety == MPI_T_CB_REQUIRE_MPI_RESTRICTED ||
             safety == MPI_T_CB_REQUIRE_THREAD_SAFE || safety == MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE,
         ARGUMENTS);
    for (Listener *listener = listeners; listener < listeners + listener_count; listener++)
        if (listener == user_data && listener->registration == registration)
            return listener;
    note(false, ARGUMENTS);
    return NULL;
}

static void compare_data(MPI_T_event_instance event, const Layout *layout)
{
    _Alignas(max_align_t) char whole[MOST_BYTES + 64], part[64];
    if (layout->count < 1 || layout->count > MOST_ELEMENTS ||
        layout->places[layout->count - 1] > MOST_BYTES)
        return;
    for (int i = 0; i < layout->count; i++)
        if (type_number(layout->types[i]) < 0 || layout->types[i] == MPI_CHAR)
            return; /* of unknown size */
    memset(whole, 0x11, sizeof whole);
    note(MPI_T_event_copy(event, whole) == MPI_SUCCESS, DATA);
    for (int i = 0; i < layout->count; i++) {
        const size_t size = value_type(type_number(layout->types[i])).size;
        memset(part, 0x22, sizeof part);
        note(MPI_T_event_read(event, i, part) == MPI_SUCCESS && part[size] == 0x22 &&
                 memcmp(part, whole + layout->places[i], size) == 0,
             DATA);
    }
}

static void on_event(MPI_T_event_instance event, MPI_T_event_registration registration,
                     MPI_T_cb_safety safety, void *user_data)
{
    Listener *listener = listener_of(registration, safety, user_data);
    MPI_Count time = UNSET;
    int index = UNSET;
    if (!listener)
        return;
    note(!listener->freed, AFTER_FREE);
    note(MPI_T_event_get_source(event, &index) == MPI_SUCCESS && index >= 0, META_DATA);
    note(MPI_T_event_get_timestamp(event, &time) == MPI_SUCCESS && time >= 0, META_DATA);
    const Entry *source = entry_at(&sources, index);
    if (source && index < MOST_SOURCES && source->facts.field[ORDERING] == MPI_T_SOURCE_ORDERED) {
        /* A long fall is an overflow. */
        const MPI_Count previous = atomic_exchange(&listener->latest[index], time);
        note(time >= previous || time < previous / 2, ORDER);
    }
    compare_data(event, &listener->layout);
}

/* It may be called only in the moment between its registration and that of its successor. */
static void on_event_at_first(MPI_T_event_instance event, MPI_T_event_registration registration,
                              MPI_T_cb_safety safety, void *user_data)
{
    const Listener *listener = listener_of(registration, safety, user_data);
    (void)event;
    note(!listener || !listener->retired, REPLACED);
}

static void on_dropped(MPI_Count count, MPI_T_event_registration registration, int source,
                       MPI_T_cb_safety safety, void *user_data)
{
    (void)count;
    listener_of(registration, safety, user_data);
    note(source >= 0, META_DATA);
}

static void on_free(MPI_T_event_registration registration, MPI_T_cb_safety safety, void *user_data)
{
    Listener *listener = listener_of(registration, safety, user_data);
    note(!listener || !atomic_exchange(&listener->freed, true), AFTER_FREE);
}

static void check_hints(MPI_T_event_registration registration, MPI_T_cb_safety level)
{
    MPI_Info hints, used = MPI_INFO_NULL;
    MTEST_CALL(MPI_Info_create(&hints));
    MTEST_CALL(MPI_Info_set(hints, "mpitest_unknown_hint", "true"));
    MTEST_CALL(MPI_T_event_handle_set_info(registration, hints));
    MTEST_CALL(MPI_T_event_callback_set_info(registration, level, hints));
    MTEST_CALL(MPI_Info_free(&hints));
    MTEST_CALL(MPI_T_event_handle_get_info(registration, &used));
    expect_new_info(&used);
    MTEST_CALL(MPI_T_event_callback_get_info(registration, level, &used));
    expect_new_info(&used);
}

static void listen_to(const Entry *event)
{
    const MPI_T_cb_safety safest = MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE;
    Listener *listener = &listeners[listener_count];
    void *object;
    show_entry(event);
    listener->entry = event;
    listener->layout = layout_of(event, MOST_ELEMENTS, NULL);
    /* An event type may have no meaning for an object. */
    if (!object_for(event->facts.field[BIND], &object) ||
        MPI_T_event_handle_alloc(event->index, object, MPI_INFO_NULL, &listener->registration))
        return;
    listener_count++;

    /* Registered twice at the highest level, and registered and removed at the lowest. */
    MPI_T_event_cb_function *const callbacks[] = {on_event_at_first, on_event, on_event_at_first,
                                                  NULL};
    for (int i = 0; i < 4; i++)
        MTEST_CALL(MPI_T_event_register_callback(listener->registration,
                                                 i < 2 ? safest : MPI_T_CB_REQUIRE_NONE,
                                                 MPI_INFO_NULL, listener, callbacks[i]));
    listener->retired = true;
    MTEST_CALL(MPI_T_event_set_dropped_handler(listener->registration, on_dropped));
    check_hints(listener->registration, safest);
}

/* No event is due, since the standard names none. The listeners stay, as callbacks may be late. */
static void check_callbacks(void)
{
    listeners = MTest_Zeroed(events.count + 1, sizeof *listeners);
    FOR_EACH (event, &events)
        listen_to(event);
    for (int round = 0; round < 3; round++)
        exercise(MPI_COMM_WORLD);
    for (Listener *listener = listeners; listener < listeners + listener_count; listener++)
        MTEST_CALL(MPI_T_event_handle_free(listener->registration, listener, on_free));
    exercise(MPI_COMM_WORLD);

    for (Listener *listener = listeners; listener < listeners + listener_count; listener++)
        if (!listener->freed)
            MTEST_ADVISE(rule_of(EVENT, broken_rules[AFTER_FREE]), "%s: it has not come yet",
                         listener->entry->name);
    MTest_Detail("all event types");
    for (Fault fault = 0; fault < FAULTS; fault++) {
        if (judged[fault])
            MTEST_CHECKED(rule_of(EVENT, broken_rules[fault]));
        if (faults[fault] > 0)
            MTEST_FAIL(rule_of(EVENT, broken_rules[fault]), "broken %d times", faults[fault]);
    }
}

static bool begins(const char *name, const Catalog *needed)
{
    if (!MTest_Case("%s", name) || !needs_kind(EVENT))
        return false;
    if (needed->count == 0)
        MTest_Skip("the library has no %s", kinds[needed == &events ? EVENT : SOURCE].name);
    return true;
}

static void check_events(void)
{
    make_objects();
    sources = read_catalog(SOURCE);
    events = read_catalog(EVENT);
    if (begins("sources", &sources))
        check_sources();
    if (begins("elements", &events))
        check_layouts();
    if (begins("callbacks", &events))
        check_callbacks();
    free_objects();
}
#else
static void check_events(void)
{
    if (MTest_Case("events"))
        needs_kind(EVENT);
}
#endif

int main(void)
{
    start_mpi(MPI_THREAD_SINGLE);
    start_tools(MPI_THREAD_SINGLE);
    check_events();
    return MTest_Done();
}
