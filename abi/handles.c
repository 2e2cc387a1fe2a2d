/* A handle of each kind comes back unchanged from its Fortran form and from its serialized form. */
#include "mtest_scratch.h"
#include "survey.h"

/* Enough to make a library's table of handles grow. */
enum { MANY = 300, FEW = 3, MOST_RESERVED = 4095 };

/* A handle of any kind. */
typedef intptr_t Handle;

typedef struct {
    long long (*to)(Handle handle);
    Handle (*from)(long long integer);
} Conversion;

/* Handles are integers in some libraries, and pointers in others. */
#define CONVERSION(name, type, to, from, integer_type)                                             \
    static long long name##_##to(Handle handle)                                                    \
    {                                                                                              \
        return MPI_##name##_##to((type)handle);                                                    \
    }                                                                                              \
    static Handle name##_##from(long long integer)                                                 \
    {                                                                                              \
        return (Handle)MPI_##name##_##from((integer_type)integer);                                 \
    }

#ifdef HAVE_MPI_COMM_C2F
#define FORTRAN_CONVERSION(name, type) CONVERSION(name, type, c2f, f2c, MPI_Fint)
#define FORTRAN_FORM(name)                                                                         \
    {                                                                                              \
        name##_c2f, name##_f2c                                                                     \
    }
#else
#define FORTRAN_CONVERSION(name, type)
#define FORTRAN_FORM(name)                                                                         \
    {                                                                                              \
        NULL, NULL                                                                                 \
    }
#endif

#ifdef HAVE_MPI_COMM_TOINT
#define SERIAL_CONVERSION(name, type) CONVERSION(name, type, toint, fromint, int)
#define SERIAL_FORM(name)                                                                          \
    {                                                                                              \
        name##_toint, name##_fromint                                                               \
    }
#else
#define SERIAL_CONVERSION(name, type)
#define SERIAL_FORM(name)                                                                          \
    {                                                                                              \
        NULL, NULL                                                                                 \
    }
#endif

/* `create` and `destroy` are calls on the variable `handle`. */
#define KIND(name, type, create, destroy)                                                          \
    FORTRAN_CONVERSION(name, type)                                                                 \
    SERIAL_CONVERSION(name, type)                                                                  \
    static Handle name##_make(void)                                                                \
    {                                                                                              \
        type handle;                                                                               \
        MTEST_CALL(create);                                                                        \
        return (Handle)handle;                                                                     \
    }                                                                                              \
    static Handle name##_end(Handle given)                                                         \
    {                                                                                              \
        type handle = (type)given;                                                                 \
        MTEST_CALL(destroy);                                                                       \
        return (Handle)handle;                                                                     \
    }

static void combine(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
}

static void on_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
}

static int new_group(MPI_Group *group)
{
    MPI_Group world;
    const int rank = MTest_Rank();
    MTEST_CALL(MPI_Comm_group(MPI_COMM_WORLD, &world));
    MTEST_CALL(MPI_Group_incl(world, 1, &rank, group));
    return MPI_Group_free(&world);
}

/* Of the messages. The last receive completes them all. */
static MPI_Request sends[MANY];
static int sends_made, sends_received;

static int end_message(MPI_Message *message)
{
    int data;
    const int code = MPI_Mrecv(&data, 1, MPI_INT, message, MPI_STATUS_IGNORE);
    if (++sends_received == sends_made)
        for (int i = 0; i < sends_made; i++)
            MTEST_CALL(MPI_Wait(&sends[i], MPI_STATUS_IGNORE));
    return code;
}

static int new_message(MPI_Message *message)
{
    static const int data = 5;
    MTEST_CALL(MPI_Isend(&data, 1, MPI_INT, 0, 3, MPI_COMM_SELF, &sends[sends_made++]));
    return MPI_Mprobe(0, 3, MPI_COMM_SELF, message, MPI_STATUS_IGNORE);
}

static int new_file(MPI_File *file)
{
    static int number;
    char path[MTEST_PATH_SIZE];
    return MPI_File_open(MPI_COMM_SELF, MTest_ScratchPath(path, "%d.%d", MTest_Rank(), number++),
                         MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, file);
}

static void *base;

// clang-format off
KIND(Comm, MPI_Comm, MPI_Comm_dup(MPI_COMM_SELF, &handle), MPI_Comm_free(&handle))
KIND(Errhandler, MPI_Errhandler, MPI_Comm_create_errhandler(on_error, &handle),
     MPI_Errhandler_free(&handle))
KIND(File, MPI_File, new_file(&handle), MPI_File_close(&handle))
KIND(Group, MPI_Group, new_group(&handle), MPI_Group_free(&handle))
KIND(Info, MPI_Info, MPI_Info_create(&handle), MPI_Info_free(&handle))
KIND(Message, MPI_Message, new_message(&handle), end_message(&handle))
KIND(Op, MPI_Op, MPI_Op_create(combine, 1, &handle), MPI_Op_free(&handle))
KIND(Request, MPI_Request, MPI_Recv_init(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &handle),
     MPI_Request_free(&handle))
KIND(Type, MPI_Datatype, MPI_Type_vector(2, 1, 3, MPI_INT, &handle), MPI_Type_free(&handle))
KIND(Win, MPI_Win, MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &handle),
     MPI_Win_free(&handle))
#if defined HAVE_MPI_SESSION_INIT && (defined HAVE_MPI_SESSION_C2F || !defined HAVE_MPI_COMM_C2F)
#define HAVE_SESSIONS
KIND(Session, MPI_Session, MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &handle),
     MPI_Session_finalize(&handle))
#endif
// clang-format on

typedef enum { IN_FORTRAN, SERIALIZED, FORMS } Form;

static const struct {
    const char *name, *rule;
} forms[FORMS] = {
    {"c2f and f2c", "MPI-5.0 19.3.4: a converted handle stands for the same object"},
    {"toint and fromint", "MPI-5.0 20.4.5: a handle always gives the same integer, and the "
                          "integer gives the handle"},
};

typedef struct {
    const char *type;
    int count;
    Handle (*make)(void), (*end)(Handle handle);
    Conversion conversions[FORMS];
} Kind;

// clang-format off
#define ROW(name, type, count) \
    {type, count, name##_make, name##_end, {FORTRAN_FORM(name), SERIAL_FORM(name)}}
// clang-format on

static const Kind kinds[] = {
    ROW(Comm, "MPI_Comm", 40),        ROW(Errhandler, "MPI_Errhandler", MANY),
    ROW(File, "MPI_File", 20),        ROW(Group, "MPI_Group", MANY),
    ROW(Info, "MPI_Info", MANY),      ROW(Message, "MPI_Message", 40),
    ROW(Op, "MPI_Op", MANY),          ROW(Request, "MPI_Request", MANY),
    ROW(Type, "MPI_Datatype", MANY),  ROW(Win, "MPI_Win", FEW),
#ifdef HAVE_SESSIONS
    ROW(Session, "MPI_Session", FEW),
#endif
};

static bool is_predefined(const Name *constant, const Kind *kind)
{
    return constant->found & USABLE && strcmp(constant->type, kind->type) == 0;
}

static void check_predefined(const Kind *kind, Form form)
{
    const Conversion convert = kind->conversions[form];
    for (const Name *constant = surveyed_constants; constant->name; constant++) {
        if (!is_predefined(constant, kind))
            continue;
        MTest_Detail("%s", constant->name);
        const long long integer = convert.to(constant->value);
        MTEST_CHECK_INT(convert.from(integer), constant->value, forms[form].rule);
        if (MTEST_STANDARD_ABI)
            MTEST_CHECK_INT(integer, constant->abi_value,
                            "MPI-5.0 20.4.5: a predefined handle gives its value in annex A.1");
    }
}

typedef struct {
    Handle handle;
    long long integer;
} Object;

static void check_objects(const Kind *kind, Form form, const Object *objects)
{
    const Conversion convert = kind->conversions[form];
    for (const Object *object = objects; object < objects + kind->count; object++) {
        MTest_Detail("object %td", object - objects);
        MTEST_CHECK_INT(convert.from(object->integer), object->handle, forms[form].rule);
        const long long again = convert.to(object->handle);
        if (form == SERIALIZED)
            MTEST_CHECK_INT(again, object->integer, forms[form].rule);
        else
            MTEST_CHECK_INT(convert.from(again), object->handle, forms[form].rule);
        if (!MTEST_STANDARD_ABI)
            continue;
        MTEST_CHECK((uintptr_t)object->handle > MOST_RESERVED,
                    "MPI-5.0 20.3.3: handles up to 4095 are reserved");
        MTEST_CHECK(object->integer < 1 || object->integer > MOST_RESERVED,
                    "MPI-5.0 20.4.5: integers up to 4095 are reserved");
    }
}

/* Every other object is replaced, so that a table which keeps stale entries shows. */
static void check_made(const Kind *kind, Form form)
{
    const Conversion convert = kind->conversions[form];
    Object *objects = MTest_Zeroed(kind->count, sizeof *objects);
    for (int step = 1; step <= 2; step++) {
        for (int i = 0; i < kind->count; i += step)
            objects[i].handle = kind->make();
        /* Not in the order of their making. */
        for (int i = (kind->count - 1) / step * step; i >= 0; i -= step)
            objects[i].integer = convert.to(objects[i].handle);
        check_objects(kind, form, objects);
        for (int i = 0; i < kind->count; i += 3 - step) {
            const Handle null = kind->end(objects[i].handle);
            MTEST_CHECK_INT(convert.from(convert.to(null)), null, forms[form].rule);
        }
    }
    free(objects);
}

/* Libraries share one object among the requests that are complete from the start. */
static void check_pending(Form form)
{
    const Kind *kind = kinds;
    while (strcmp(kind->type, "MPI_Request") != 0)
        kind++;
    const Conversion convert = kind->conversions[form];
    int sent = 42, got = -1;
    MPI_Request requests[5];
    MTEST_CALL(MPI_Irecv(&got, 1, MPI_INT, 0, 1, MPI_COMM_SELF, &requests[0]));
    MTEST_CALL(MPI_Isend(&sent, 1, MPI_INT, 0, 1, MPI_COMM_SELF, &requests[1]));
    MTEST_CALL(MPI_Isend(&sent, 1, MPI_INT, MPI_PROC_NULL, 1, MPI_COMM_SELF, &requests[2]));
    MTEST_CALL(MPI_Irecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 1, MPI_COMM_SELF, &requests[3]));
    MTEST_CALL(MPI_Ibarrier(MPI_COMM_WORLD, &requests[4]));
    for (size_t i = 0; i < MTEST_COUNT(requests); i++) {
        const long long integer = convert.to((Handle)requests[i]);
        MTest_Detail("request %zu", i);
        MTEST_CHECK_INT(convert.from(integer), (Handle)requests[i], forms[form].rule);
        if (MTEST_STANDARD_ABI)
            MTEST_CHECK((uintptr_t)requests[i] > MOST_RESERVED &&
                            (integer < 1 || integer > MOST_RESERVED),
                        "MPI-5.0 20.3.3: handles and integers up to 4095 are reserved");
    }
    MTEST_CALL(MPI_Waitall(MTEST_COUNT(requests), requests, (MPI_Status[5]){{0}}));
    MTEST_CHECK_INT(got, sent, forms[form].rule);
}

static bool is_available(const Kind *kind, Form form)
{
    if (strcmp(kind->type, "MPI_Session") == 0 && !MTest_Needs("MPI_Session", 4, 0))
        return false;
    if (form == IN_FORTRAN && MTEST_STANDARD_ABI)
        MTest_Skip("the standard ABI has no Fortran conversions");
    else if (!kind->conversions[form].to)
        MTest_Missing(forms[form].name, form == SERIALIZED ? 5 : 2, 0);
    else
        return form == IN_FORTRAN || MTest_Needs(forms[form].name, 5, 0);
    return false;
}

static bool scratch_is_made(void)
{
    static bool made;
    return made = made || MTest_MakeScratch();
}

int main(int argc, char **argv)
{
    MTest_PrepareScratch();
    MTest_Init(&argc, &argv);
    read_constants();
    for (Form form = 0; form < FORMS; form++) {
        for (const Kind *kind = kinds; kind < kinds + MTEST_COUNT(kinds); kind++) {
            if (MTest_Case("%s of predefined %s", forms[form].name, kind->type) &&
                is_available(kind, form))
                check_predefined(kind, form);
            if (MTest_Case("%s of new %s", forms[form].name, kind->type) &&
                is_available(kind, form) && (kind->make != File_make || scratch_is_made()))
                check_made(kind, form);
        }
        if (MTest_Case("%s of pending requests", forms[form].name) && is_available(kinds, form))
            check_pending(form);
    }
    return MTest_Done();
}
