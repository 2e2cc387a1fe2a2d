#include "subjects.h"

#include "model/mtest_comms.h"

enum {
    WORLD,
    SELF,
    BASIC,
    PAIR,
    FORTRAN_KIND,
    LAST_PREDEFINED = FORTRAN_KIND,
    INTRA,
    INTER,
    CREATED,
    ALLOCATED,
    SHARED,
    DYNAMIC,
    EMPTY_WINDOW,
    COMMITTED,
    UNCOMMITTED,
    EMPTY_TYPE,
    RESIZED,
    BASIC_DUP
};

const Subject subjects[] = {
    {"world", COMM, WORLD, CURRENT},
    {"self", COMM, SELF, CURRENT},
    {"intracommunicator", COMM, INTRA, CURRENT},
    {"intercommunicator", COMM, INTER, CURRENT},
#if !MTEST_STANDARD_ABI
    {"MPI-1 world", COMM, WORLD, MPI_1},
    {"MPI-1 self", COMM, SELF, MPI_1},
    {"MPI-1 intracommunicator", COMM, INTRA, MPI_1},
    {"MPI-1 intercommunicator", COMM, INTER, MPI_1},
    {"MPI-1 keys in current calls", COMM, INTRA, OLD_KEYS},
    {"current keys in MPI-1 calls", COMM, INTRA, NEW_KEYS},
#endif
    {"created window", WINDOW, CREATED, CURRENT},
    {"allocated window", WINDOW, ALLOCATED, CURRENT},
    {"shared window", WINDOW, SHARED, CURRENT},
    {"dynamic window", WINDOW, DYNAMIC, CURRENT},
    {"empty window", WINDOW, EMPTY_WINDOW, CURRENT},
    {"basic type", DATATYPE, BASIC, CURRENT},
    {"pair type", DATATYPE, PAIR, CURRENT},
    {"Fortran kind type", DATATYPE, FORTRAN_KIND, CURRENT},
    {"committed type", DATATYPE, COMMITTED, CURRENT},
    {"uncommitted type", DATATYPE, UNCOMMITTED, CURRENT},
    {"empty type", DATATYPE, EMPTY_TYPE, CURRENT},
    {"resized type", DATATYPE, RESIZED, CURRENT},
    {"duplicated type", DATATYPE, BASIC_DUP, CURRENT},
    {NULL, COMM, 0, 0},
};

/* New objects come from these. They never hold attributes, because a library may run copy
 * callbacks when it makes a window. */
static MPI_Comm intra, inter, node;

int subjects_thread_level = MPI_THREAD_SINGLE;

void start_subjects(int *argc, char ***argv)
{
    if (subjects_thread_level == MPI_THREAD_SINGLE)
        MTest_Init(argc, argv);
    else
        MTest_Init_thread(argc, argv, subjects_thread_level, &(int){0});
    intra = MTest_MakeComm(MTest_CommKind("dup"));
    node = MTest_MakeComm(MTest_CommKind("node"));
    inter = MTest_Size() > 1 ? MTest_MakeComm(MTest_CommKind("inter")) : MPI_COMM_NULL;
    MTEST_CALL(MPI_Comm_set_errhandler(intra, MPI_ERRORS_RETURN));
}

int finish_subjects(void)
{
    MTest_FreeComm(&inter);
    MTest_FreeComm(&node);
    MTest_FreeComm(&intra);
    return MTest_Done();
}

static bool make_comm(int form, MPI_Comm *comm)
{
    if (form == INTER && inter == MPI_COMM_NULL)
        return false;
    if (form == WORLD || form == SELF)
        *comm = form == WORLD ? MPI_COMM_WORLD : MPI_COMM_SELF;
    else
        MTEST_CALL(MPI_Comm_dup(form == INTER ? inter : intra, comm));
    return true;
}

static bool make_window(int form, MPI_Win *win)
{
    static double memory[8];
    void *base;
    int made;
    if (form == CREATED)
        made = MPI_Win_create(memory, sizeof memory, 1, MPI_INFO_NULL, intra, win);
    else if (form == ALLOCATED || form == EMPTY_WINDOW)
        made = MPI_Win_allocate(form == ALLOCATED ? sizeof memory : 0, 1, MPI_INFO_NULL, intra,
                                &base, win);
    else if (form == SHARED)
        made = MPI_Win_allocate_shared(sizeof memory, 1, MPI_INFO_NULL, node, &base, win);
    else
        made = MPI_Win_create_dynamic(MPI_INFO_NULL, intra, win);
    /* Some builds have no transport for these two on one process, which is no fault of caching. */
    if (made != MPI_SUCCESS && MTest_Size() == 1 && (form == CREATED || form == DYNAMIC))
        return false;
    MTEST_CALL(made);
    return true;
}

/* A library that was built without Fortran has no such types. */
static bool make_fortran_kind(MPI_Datatype *type)
{
    const MPI_Comm reporters[] = {MPI_COMM_WORLD, MPI_COMM_SELF};
    for (size_t i = 0; i < MTEST_COUNT(reporters); i++)
        MTEST_CALL(MPI_Comm_set_errhandler(reporters[i], MPI_ERRORS_RETURN));
    int made = MPI_Type_create_f90_integer(4, type);
    for (size_t i = 0; i < MTEST_COUNT(reporters); i++)
        MTEST_CALL(MPI_Comm_set_errhandler(reporters[i], MPI_ERRORS_ARE_FATAL));
    return made == MPI_SUCCESS && *type != MPI_DATATYPE_NULL;
}

static bool make_type(int form, MPI_Datatype *type)
{
    if (form == FORTRAN_KIND)
        return make_fortran_kind(type);
    if (form == BASIC || form == PAIR)
        *type = form == BASIC ? MPI_INT : MPI_DOUBLE_INT;
    else if (form == BASIC_DUP)
        MTEST_CALL(MPI_Type_dup(MPI_FLOAT, type));
    else if (form == EMPTY_TYPE)
        MTEST_CALL(MPI_Type_contiguous(0, MPI_FLOAT, type));
    else if (form == RESIZED)
        MTEST_CALL(MPI_Type_create_resized(MPI_FLOAT, -4, 12, type));
    else
        MTEST_CALL(MPI_Type_vector(3, 2, 4, MPI_FLOAT, type));
    if (form == COMMITTED)
        MTEST_CALL(MPI_Type_commit(type));
    return true;
}

Object *open_subject(const Subject *subject)
{
    Handle handle = {.class = subject->class};
    bool made = subject->class == COMM     ? make_comm(subject->form, &handle.comm)
                : subject->class == WINDOW ? make_window(subject->form, &handle.win)
                                           : make_type(subject->form, &handle.type);
    if (!made)
        return NULL;
    use_comm_calls(&comm_calls[subject->calls]);
    return adopt(subject->name, handle, !subject_is(subject, FREEABLE));
}

Object *need_subject(const Subject *subject)
{
    Object *object = open_subject(subject);
    if (!object)
        MTest_Skip("no %s can be made here, at a rank count of %d", subject->name, MTest_Size());
    return object;
}

Object *open_sibling(const Subject *subject)
{
    Subject sibling = *subject;
    sibling.name = "sibling";
    if (!subject_is(subject, FREEABLE))
        sibling.form = subject->class == COMM ? INTRA : COMMITTED;
    return open_subject(&sibling);
}

static void use_comm(MPI_Comm comm, MPI_Info info)
{
    MTEST_CALL(MPI_Comm_set_name(comm, "in use"));
    MTEST_CALL(MPI_Comm_set_info(comm, info));
    MTEST_CALL(MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL));
    MTEST_CALL(MPI_Barrier(comm));
}

static void use_window(MPI_Win win, MPI_Info info)
{
    MTEST_CALL(MPI_Win_set_name(win, "in use"));
    MTEST_CALL(MPI_Win_set_info(win, info));
    MTEST_CALL(MPI_Win_set_errhandler(win, MPI_ERRORS_ARE_FATAL));
    MTEST_CALL(MPI_Win_lock_all(0, win));
    MTEST_CALL(MPI_Win_unlock_all(win));
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
}

static void use_type(Object *object)
{
    double sent[16] = {0}, received[16];
    if (!object->predefined)
        MTEST_CALL(MPI_Type_commit(&object->handle.type));
    MPI_Datatype type = object->handle.type;
    MTEST_CALL(MPI_Type_set_name(type, "in use"));
    MTEST_CALL(MPI_Sendrecv(sent, 1, type, 0, 0, received, 1, type, 0, 0, MPI_COMM_SELF,
                            MPI_STATUS_IGNORE));
}

void use_object(Object *object)
{
    MPI_Info info;
    MTEST_CALL(MPI_Info_create(&info));
    if (object->handle.class == COMM)
        use_comm(object->handle.comm, info);
    else if (object->handle.class == WINDOW)
        use_window(object->handle.win, info);
    else
        use_type(object);
    MTEST_CALL(MPI_Info_free(&info));
}

Object *derive_object(const Object *parent)
{
    Handle handle = parent->handle;
    if (handle.class == COMM)
        MTEST_CALL(MPI_Comm_split(parent->handle.comm, 0, 0, &handle.comm));
    else
        MTEST_CALL(MPI_Type_contiguous(1, parent->handle.type, &handle.type));
    Object *object = adopt("derived", handle, false);
    object->source = handle.class == DATATYPE ? parent : NULL;
    return object;
}

bool subject_is(const Subject *subject, unsigned needs)
{
    unsigned traits = (subject->form > LAST_PREDEFINED ? FREEABLE : 0) |
                      (subject->class != WINDOW ? DUPLICABLE : 0) |
                      (subject->class == COMM ? COMMS_ONLY : 0);
    return (traits & needs) == needs;
}

int run_scenarios(int *argc, char ***argv, const Scenario *scenarios, size_t count)
{
    start_subjects(argc, argv);
    for (const Scenario *scenario = scenarios; scenario < scenarios + count; scenario++)
        for (const Subject *subject = subjects; subject->name; subject++) {
            if (!subject_is(subject, scenario->needs) ||
                !MTest_Case("%s: %s", scenario->name, subject->name))
                continue;
            Object *object = need_subject(subject);
            if (object)
                scenario->run(object, subject);
            clean_up();
        }
    return finish_subjects();
}
