/* Names for constants, handles and callbacks, whose values differ from library to library. */
#include "trace_lines.h"

typedef struct Handle {
    struct Handle *next;
    const char *type, *name;
    const void *at;
    intptr_t value;
    Line *line;
    bool changing; /* the current call may free it */
} Handle;

/* Newest first. */
static Handle *handles;
static const char *copy_body;

#define NAMED(kinds, constant)                                                                     \
    {                                                                                              \
        kinds, #constant, (intptr_t)(constant)                                                     \
    }

const char *constant_name(const char *kind, intptr_t value)
{
    const struct {
        const char *kinds, *name;
        intptr_t value;
    } constants[] = {
        NAMED("MPI_Comm", MPI_COMM_WORLD),
        NAMED("MPI_Comm", MPI_COMM_SELF),
        NAMED("MPI_Comm", MPI_COMM_NULL),
        NAMED("MPI_Datatype", MPI_DATATYPE_NULL),
        NAMED("MPI_Win", MPI_WIN_NULL),
        NAMED("MPI_Group", MPI_GROUP_EMPTY),
        NAMED("MPI_Group", MPI_GROUP_NULL),
        NAMED("MPI_Info", MPI_INFO_NULL),
        NAMED("MPI_Info", MPI_INFO_ENV),
        NAMED("MPI_Request", MPI_REQUEST_NULL),
        NAMED("MPI_Message", MPI_MESSAGE_NULL),
        NAMED("MPI_Message", MPI_MESSAGE_NO_PROC),
        NAMED("MPI_Errhandler", MPI_ERRORS_ARE_FATAL),
        NAMED("MPI_Errhandler", MPI_ERRORS_RETURN),
        NAMED("MPI_Errhandler", MPI_ERRHANDLER_NULL),
        NAMED("MPI_Op", MPI_MAX),
        NAMED("MPI_Op", MPI_MIN),
        NAMED("MPI_Op", MPI_SUM),
        NAMED("MPI_Op", MPI_PROD),
        NAMED("MPI_Op", MPI_LAND),
        NAMED("MPI_Op", MPI_LOR),
        NAMED("MPI_Op", MPI_LXOR),
        NAMED("MPI_Op", MPI_BAND),
        NAMED("MPI_Op", MPI_BOR),
        NAMED("MPI_Op", MPI_BXOR),
        NAMED("MPI_Op", MPI_MAXLOC),
        NAMED("MPI_Op", MPI_MINLOC),
        NAMED("MPI_Op", MPI_REPLACE),
        NAMED("MPI_Op", MPI_NO_OP),
        NAMED("MPI_Op", MPI_OP_NULL),
        NAMED("keyval", MPI_TAG_UB),
        NAMED("keyval", MPI_WIN_BASE),
        NAMED("keyval", MPI_WIN_SIZE),
        NAMED("keyval", MPI_WIN_DISP_UNIT),
        NAMED("keyval", MPI_WIN_CREATE_FLAVOR),
        NAMED("keyval", MPI_WIN_MODEL),
        NAMED("keyval", MPI_KEYVAL_INVALID),
        NAMED("source SOURCE", MPI_ANY_SOURCE),
        NAMED("source SOURCE dest rank root", MPI_PROC_NULL),
        NAMED("root", MPI_ROOT),
        NAMED("tag TAG", MPI_ANY_TAG),
        NAMED("lock_type", MPI_LOCK_SHARED),
        NAMED("lock_type", MPI_LOCK_EXCLUSIVE),
        NAMED("order", MPI_ORDER_C),
        NAMED("order", MPI_ORDER_FORTRAN),
        NAMED("split_type", MPI_COMM_TYPE_SHARED),
        NAMED("color split_type count ind elements", MPI_UNDEFINED),
        NAMED("distrib", MPI_DISTRIBUTE_BLOCK),
        NAMED("distrib", MPI_DISTRIBUTE_CYCLIC),
        NAMED("distrib", MPI_DISTRIBUTE_NONE),
        NAMED("darg", MPI_DISTRIBUTE_DFLT_DARG),
        NAMED("error ERROR", MPI_SUCCESS),
        NAMED("error ERROR", MPI_ERR_OTHER),
        NAMED("error ERROR", MPI_ERR_RMA_RANGE),
        NAMED("assert", MPI_MODE_NOCHECK),
        NAMED("assert", MPI_MODE_NOSTORE),
        NAMED("assert", MPI_MODE_NOPUT),
        NAMED("assert", MPI_MODE_NOPRECEDE),
        NAMED("assert", MPI_MODE_NOSUCCEED),
    };
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (constants[i].value == value && has_any(kind, constants[i].kinds))
            return constants[i].name;
    return NULL;
}

const char *int_text(const char *parameter, intmax_t value)
{
    const char *name = constant_name(parameter, (intptr_t)value);
    const intmax_t lowest_bit = value & -value;
    if (!name && has(parameter, "assert") && value != lowest_bit)
        return words("%s | %s", int_text(parameter, lowest_bit),
                     int_text(parameter, value - lowest_bit));
    return name ? name : words("%jd", value);
}

const char *handle_stem(const char *type)
{
    static const char *const stems[][2] = {
        {"MPI_Comm", "comm"},       {"MPI_Datatype", "type"},      {"MPI_Win", "win"},
        {"MPI_Group", "group"},     {"MPI_Info", "info"},          {"MPI_Request", "request"},
        {"MPI_Message", "message"}, {"MPI_Errhandler", "handler"}, {"MPI_Op", "op"},
        {"keyval", "key"}};
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++)
        if (strcmp(type, stems[i][0]) == 0)
            return stems[i][1];
    return NULL;
}

intptr_t handle_at(const char *type, const void *at)
{
    bool is_int = strcmp(type, "keyval") == 0 || sizeof(MPI_Comm) == sizeof(int);
    return is_int ? *(const int *)at : *(const intptr_t *)at;
}

void add_handle(const char *type, const void *at, const char *name, Line *line)
{
    Handle *handle = malloc(sizeof *handle);
    *handle = (Handle){handles, type, name, at, handle_at(type, at), line, false};
    handles = handle;
}

/* A library may give out one value several times. Then the place decides, or else the age. */
static Handle *find_handle(const char *type, const void *at)
{
    Handle *found = NULL;
    for (Handle *handle = handles; handle; handle = handle->next) {
        if (strcmp(handle->type, type) != 0 || handle->value != handle_at(type, at))
            continue;
        found = handle;
        if (handle->at == at || strcmp(type, "MPI_Request") != 0)
            break;
    }
    if (found)
        need_line(found->line);
    return found;
}

const char *handle_text(const char *type, const void *at, Line *user)
{
    const char *constant = constant_name(type, handle_at(type, at));
    const Handle *handle = constant ? NULL : find_handle(type, at);
    char name[MPI_MAX_OBJECT_NAME] = "";
    int length;
    if (constant || handle)
        return constant ? constant : handle->name;
    if (strcmp(type, "MPI_Datatype") == 0)
        PMPI_Type_get_name(*(const MPI_Datatype *)at, name, &length);
    if (strncmp(name, "MPI_", strlen("MPI_")) != 0)
        user->obstacle = words("a call is given an unknown %s", type);
    return words("%s", name);
}

const char *handle_pointer_text(const char *type, void *at, Line *user)
{
    /* A key keeps its name, since its callbacks may still run. */
    const bool is_key = strcmp(type, "keyval") == 0;
    Handle *handle = is_key ? NULL : find_handle(type, at);
    if (!handle)
        return words("&(%s){%s}", is_key ? "int" : type, handle_text(type, at, user));
    handle->changing = true;
    return words("&%s", handle->name);
}

void retire_handle(const char *type, const void *at)
{
    for (Handle **link = &handles; *link; link = &(*link)->next) {
        if (!(*link)->changing || strcmp((*link)->type, type) != 0)
            continue;
        (*link)->changing = false;
        (*link)->value = handle_at(type, at);
        if (constant_name(type, (*link)->value))
            *link = (*link)->next;
        return;
    }
}

void trace_copy_body(const char *body)
{
    copy_body = body;
}

static const char *predefined_callback(const char *class, bool copy, void (*function)(void))
{
#define CALLBACK(class, copy, name)                                                                \
    {                                                                                              \
        class, #name, copy, (void (*)(void))(name)                                                 \
    }
    const struct {
        const char *class, *name;
        bool copy;
        void (*function)(void);
    } all[] = {CALLBACK("Comm", true, MPI_COMM_DUP_FN),
               CALLBACK("Win", true, MPI_WIN_DUP_FN),
               CALLBACK("Datatype", true, MPI_TYPE_DUP_FN),
               CALLBACK("Comm", true, MPI_COMM_NULL_COPY_FN),
               CALLBACK("Win", true, MPI_WIN_NULL_COPY_FN),
               CALLBACK("Datatype", true, MPI_TYPE_NULL_COPY_FN),
               CALLBACK("Comm", false, MPI_COMM_NULL_DELETE_FN),
               CALLBACK("Win", false, MPI_WIN_NULL_DELETE_FN),
               CALLBACK("Datatype", false, MPI_TYPE_NULL_DELETE_FN),
               CALLBACK("Comm", true, MPI_DUP_FN),
               CALLBACK("Comm", true, MPI_NULL_COPY_FN),
               CALLBACK("Comm", false, MPI_NULL_DELETE_FN)};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (strcmp(all[i].class, class) == 0 && all[i].copy == copy && all[i].function == function)
            return all[i].name;
    return NULL;
}

const char *callback_text(const TraceCall *call, const TraceArgument *argument, Line *user)
{
    const char *class = has(call->name, "Win")    ? "Win"
                        : has(call->name, "Type") ? "Datatype"
                                                  : "Comm";
    const bool copy = has_any(argument->type, "copy Copy");
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *name = predefined_callback(class, copy, *(void (**)(void))argument->at);
    if (name)
        return name;
    name = words("%s_of_rank_%d", new_name("callback"), rank);
    if (has(call->name, "errhandler"))
        add_line(LINE_FUNCTION, words("IGNORING_HANDLER(%s, MPI_%s)", name, class));
    else if (has(call->name, "eyval") && !copy)
        add_line(LINE_FUNCTION, words("DELETE_CALLBACK(%s, MPI_%s)", name, class));
    else if (has(call->name, "eyval") && copy_body)
        add_line(LINE_FUNCTION, words("COPY_CALLBACK(%s, MPI_%s, %s)", name, class, copy_body));
    else
        user->obstacle = words("%s is given a function of the test", call->name);
    return name;
}
