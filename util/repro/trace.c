/* Writes each MPI call as a line of C. The types and names of its parameters in mpi.h say what its
 * arguments mean. */
#include "trace_lines.h"

enum { MAX_ARGUMENTS = 16, ROOM_FOR_SENDS = 256, LEAST_TEXT_SIZE = 1100 };

static const char left_out[] = "MPI_Init MPI_Finalize MPI_Error_ Get_version";
static const char queries[] =
    "_get_attr Attr_get _get_name Get_count Get_elements Get_address _rank "
    "_size Test_cancelled Info_get shared_query test_inter";
static const char polls[] = "MPI_Test Iprobe Improbe Win_test Request_get_status";
static const char changes_handle[] = "free commit disconnect Wait Test Start Cancel get_status";
static const char lengths[] = " count incount n ndims nnodes ";

/* What the current call has declared for each of its outputs. */
static const char *output_names[MAX_ARGUMENTS];
static Line *failed_poll, *handler_line;
static const char *failed_poll_name;

/* "MPI_Comm" for "const MPI_Comm *", and "keyval" for such an int. */
static const char *base_type(const TraceArgument *argument)
{
    const char *type = argument->type + (has(argument->type, "const ") ? strlen("const ") : 0);
    if (has(argument->name, "keyval") && strncmp(type, "int", strlen("int")) == 0)
        return "keyval";
    return words("%.*s", (int)strcspn(type, " "), type);
}

static bool is_type(const TraceArgument *argument, const char *type)
{
    return strcmp(base_type(argument), type) == 0;
}

/* 0 if it is no type of integer. */
static size_t integer_size(const TraceArgument *argument)
{
    return is_type(argument, "int")         ? sizeof(int)
           : is_type(argument, "MPI_Aint")  ? sizeof(MPI_Aint)
           : is_type(argument, "MPI_Count") ? sizeof(MPI_Count)
                                            : 0;
}

static intmax_t integer_at(const void *at, size_t size)
{
    return size == sizeof(int) ? *(const int *)at : *(const int64_t *)at;
}

static void *pointer_of(const TraceArgument *argument)
{
    return *(void **)argument->at;
}

static const TraceArgument *argument_named(const TraceCall *call, const char *parts)
{
    const TraceArgument *argument = call->arguments;
    while (argument->type && !has_any(argument->name, parts))
        argument++;
    return argument->type ? argument : NULL;
}

static intmax_t value_named(const TraceCall *call, const char *parts, intmax_t fallback)
{
    const TraceArgument *found = argument_named(call, parts);
    if (!found || !integer_size(found) || (has(found->type, "*") && !pointer_of(found)))
        return fallback;
    return integer_at(has(found->type, "*") ? pointer_of(found) : found->at, integer_size(found));
}

/* Of an array: the count that comes before it, or -1. */
static intmax_t length_of(const TraceCall *call, const TraceArgument *argument)
{
    if (has_any(argument->name, "edges sources destinations weights") || has(argument->type, "* *"))
        return -1;
    while (argument-- > call->arguments)
        if (has(lengths, words(" %s ", argument->name)) && !has(argument->type, "*"))
            return integer_at(argument->at, integer_size(argument));
    return -1;
}

static const char *value_text(const TraceCall *call, const TraceArgument *argument, const void *at)
{
    const size_t size = integer_size(argument);
    if (handle_stem(base_type(argument)))
        return handle_text(base_type(argument), at, call->line);
    if (size > sizeof(int) && has(argument->name, "disp"))
        return address_text((MPI_Aint)integer_at(at, size),
                            (int)value_named(call, "target_rank", -1), call->line);
    if (size)
        return int_text(argument->name, integer_at(at, size));
    call->line->obstacle = words("%s takes a %s", call->name, argument->type);
    return "";
}

static const char *array_text(const TraceCall *call, const TraceArgument *argument)
{
    const intmax_t length = length_of(call, argument);
    const size_t size = integer_size(argument) ? integer_size(argument) : sizeof(MPI_Comm);
    const char *items = length == 0 ? "0" : "";
    if (length < 0)
        call->line->obstacle = words("%s takes an array of unknown length", call->name);
    for (intmax_t i = 0; i < length; i++)
        items = words("%s%s%s", items, i ? ", " : "",
                      value_text(call, argument, (char *)pointer_of(argument) + i * size));
    return words("(%s[]){%s}", base_type(argument), items);
}

/* `format` declares the variable, given its name. */
static const char *declare(const TraceCall *call, const TraceArgument *argument, const char *stem,
                           const char *format)
{
    const char *name = output_names[argument - call->arguments] = new_name(stem);
    call->line->declarations = words("%s%s\n", call->line->declarations, words(format, name));
    return name;
}

/* Enough for a count and a type that follow the buffer, from every rank. */
static size_t guess_size(const TraceCall *call, const TraceArgument *buffer)
{
    const TraceArgument *type = buffer;
    intmax_t count = integer_size(buffer + 1) ? integer_at(buffer[1].at, integer_size(buffer + 1))
                                              : value_named(call, "count", 1);
    MPI_Aint lb = 0, extent = 1;
    int ranks = 1;
    while (type->type && !is_type(type, "MPI_Datatype"))
        type++;
    if (type->type && *(MPI_Datatype *)type->at != MPI_DATATYPE_NULL)
        PMPI_Type_get_extent(*(MPI_Datatype *)type->at, &lb, &extent);
    if (!has(buffer->type, "const") && has_any(call->name, "ather lltoall"))
        PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return (size_t)(count * (extent > 0 ? extent : 1) * ranks);
}

static const char *memory_text(const TraceCall *call, const TraceArgument *argument)
{
    void *pointer = pointer_of(argument);
    if (has(argument->name, "extra_state") || has_any(call->name, "set_attr Attr_put"))
        return words("(void *)%#jx", (uintmax_t)(uintptr_t)pointer);
    if (has_any(call->name, "get_attr Attr_get"))
        return words(
            "&%s", declare(call, argument, "value",
                           words("void *%%s = (void *)%#jx;", (uintmax_t) * (uintptr_t *)pointer)));
    if (has(argument->name, "baseptr") || has(call->name, "Buffer_detach"))
        return words("&%s", declare(call, argument, "memory", "char *%s;"));
    return buffer_text(pointer, argument[1].type ? guess_size(call, argument) : 0,
                       has(argument->type, "const"));
}

static bool changes(const TraceCall *call, const TraceArgument *argument)
{
    return has_any(call->name, changes_handle) ||
           (is_type(argument, "MPI_Message") && has(call->name, "recv"));
}

static const char *output_text(const TraceCall *call, const TraceArgument *argument)
{
    const char *type = base_type(argument), *stem = handle_stem(type);
    void *pointer = pointer_of(argument);
    const size_t size = integer_size(argument);
    if (is_type(argument, "char") && is_known_memory(pointer))
        return buffer_text(pointer, 0, false);
    if (is_type(argument, "char")) {
        intmax_t room = value_named(call, "valuelen buflen", 0) + LEAST_TEXT_SIZE;
        return declare(call, argument, "text", words("char %%s[%jd] = \"\";", room));
    }
    if (length_of(call, argument) > 1 && has_any(argument->name, "array_of ranks coords dims"))
        call->line->obstacle = words("%s fills an array", call->name);
    if (stem && changes(call, argument))
        return handle_pointer_text(type, pointer, call->line);
    if (stem)
        return words("&%s", declare(call, argument, stem,
                                    words("%s %%s;", is_type(argument, "keyval") ? "int" : type)));
    if (is_type(argument, "MPI_Status"))
        return words("&%s", declare(call, argument, "status", "MPI_Status %s = {0};"));
    if (!size)
        return value_text(call, argument, pointer);
    const char *start = size > sizeof(int) ? "0" : words("%d", *(int *)pointer);
    return words("&%s",
                 declare(call, argument, has(argument->name, "indices") ? "index" : argument->name,
                         words("%s %%s = %s;", type, start)));
}

static const char *argument_text(const TraceCall *call, const TraceArgument *argument)
{
    if (has(argument->type, "_function"))
        return callback_text(call, argument, call->line);
    if (!has(argument->type, "*"))
        return value_text(call, argument, argument->at);
    void *pointer = pointer_of(argument);
    if (is_type(argument, "void"))
        return memory_text(call, argument);
    if (is_type(argument, "MPI_Status")) {
        if (pointer == MPI_STATUSES_IGNORE && has(argument->name, "statuses"))
            return "MPI_STATUSES_IGNORE";
        if (pointer == MPI_STATUS_IGNORE)
            return "MPI_STATUS_IGNORE";
    }
    if (!pointer)
        return "NULL";
    if (!has(argument->type, "const"))
        return output_text(call, argument);
    if (is_type(argument, "char"))
        return literal(pointer, strlen(pointer));
    return is_type(argument, "MPI_Status") ? words("&%s", status_text(pointer, call->line))
                                           : array_text(call, argument);
}

/* The stores to its buffers come before the call, so its line is added last. */
static void add_call(TraceCall *call)
{
    Line line = {.declarations = "", .text = ""};
    const char *name = strchr(call->name, 'M');
    call->line = &line;
    memset(output_names, 0, sizeof output_names);
    /* The harness sums up failures in this way, and all that counts of it is that ranks meet. */
    if (strcmp(call->name, "PMPI_Allreduce") == 0) {
        name = "MPI_Barrier";
        line.text = argument_text(call, argument_named(call, "comm"));
    } else if (has(name, "Buffer_attach")) {
        const char *size =
            words("%jd + %d * MPI_BSEND_OVERHEAD", value_named(call, "size", 0), ROOM_FOR_SENDS);
        line.text = words("space(%s, 0), %s", size, size);
    } else {
        for (const TraceArgument *argument = call->arguments; argument->type; argument++)
            line.text =
                words("%s%s%s", line.text, *line.text ? ", " : "", argument_text(call, argument));
    }
    call->line = add_line(has_any(call->name, queries) ? LINE_QUERY : LINE_CALL,
                          words("%s(%s);", name, line.text));
    call->line->declarations = line.declarations;
    call->line->obstacle = line.obstacle;
}

bool trace_begin(TraceCall *call)
{
    const bool is_own_query = *call->name == 'P' && has_any(call->name, queries);
    if (trace_depth == 0 && !has_any(call->name, left_out) && !is_own_query)
        add_call(call);
    if (has(call->name, "Init_thread") && value_named(call, "required", 0) != MPI_THREAD_SINGLE)
        add_line(LINE_OBSTACLE, "the test may use threads");
    if (strcmp(call->name, "MPI_Finalize") == 0)
        write_lines();
    trace_depth++;
    /* A program that crashes or hangs is recorded without its one-sided calls taking place. */
    if (!getenv("MPITEST_TRACE_DRY") || !argument_named(call, "target_disp"))
        return true;
    if (argument_named(call, "request"))
        *(MPI_Request *)pointer_of(argument_named(call, "request")) = MPI_REQUEST_NULL;
    return false;
}

static void note_output(const TraceCall *call, const TraceArgument *argument, const char *name)
{
    void *pointer = pointer_of(argument);
    const size_t size = integer_size(argument);
    if (handle_stem(base_type(argument)))
        add_handle(base_type(argument), pointer, name, call->line);
    else if (has(call->name, "Get_address"))
        add_address(*(MPI_Aint *)pointer, name, pointer_of(call->arguments), -1, call->line);
    else if (has(argument->name, "baseptr") && !has(call->name, "query"))
        adopt_memory(*(void **)pointer, (size_t)value_named(call, "size", 0), name);
    else if (is_type(argument, "char"))
        add_output(pointer, 1, name, call->line);
    /* The size that was attached here is not the test's. */
    else if (!has(call->name, "Buffer_detach"))
        add_output(pointer,
                   size                        ? size
                   : is_type(argument, "void") ? sizeof(void *)
                                               : sizeof(MPI_Status),
                   name, call->line);
}

/* Ranks tell each other their addresses in this way. */
static void note_gathered_addresses(const TraceCall *call)
{
    const TraceArgument *buffer = argument_named(call, "recvbuf");
    const intmax_t count = value_named(call, "recvcount", 0);
    const MPI_Aint *values = pointer_of(buffer);
    int ranks;
    if (*(MPI_Datatype *)argument_named(call, "recvtype")->at != MPI_AINT)
        return;
    PMPI_Comm_size(*(MPI_Comm *)argument_named(call, "comm")->at, &ranks);
    const char *name = buffer_text(pointer_of(buffer), 0, false);
    for (intmax_t i = 0; i < ranks * count; i++)
        add_address(values[i], words("((MPI_Aint *)(%s))[%jd]", name, i), values, (int)(i / count),
                    call->line);
}

/* Tests in a row become one loop, since another run needs another number of them. */
static void note_poll(const TraceCall *call)
{
    const TraceArgument *flag = argument_named(call, "flag outcount");
    const bool is_poll = flag && has_any(call->name, polls) && !has(call->name, "cancelled");
    const bool done = is_poll && value_named(call, "flag outcount", 0) != 0;
    if (is_poll && failed_poll && failed_poll->next == call->line && failed_poll_name == call->name)
        failed_poll->kind = LINE_DROPPED;
    if (done)
        call->line->until = output_names[flag - call->arguments];
    latest_poll = done ? call->line : NULL;
    failed_poll = is_poll && !done ? call->line : NULL;
    failed_poll_name = call->name;
}

/* The program looks at no error codes, so errors stay fatal unless the test met with one. */
static void note_errors(const TraceCall *call, int code)
{
    if (has(call->name, "set_errhandler") && has(call->line->text, "MPI_ERRORS_RETURN")) {
        call->line->kind = LINE_DROPPED;
        handler_line = call->line;
    }
    if (code != MPI_SUCCESS && handler_line)
        handler_line->kind = LINE_CALL;
}

/* The library chooses its hints, the order of keys, and the numbers of new errors. */
static void note_choices(const TraceCall *call)
{
    static bool has_foreign_hints;
    has_foreign_hints |= has_any(call->line->text, "get_info create_env MPI_INFO_ENV");
    expects_library_choice =
        has(call->name, "nthkey") || (has_foreign_hints && has(call->name, "MPI_Info_"));
    if (has(call->name, "Add_error"))
        call->line->obstacle = "the test makes error codes of its own";
}

int trace_end(TraceCall *call, int code)
{
    if (--trace_depth > 0 || !call->line)
        return code;
    for (const TraceArgument *argument = call->arguments; argument->type; argument++) {
        const char *name = output_names[argument - call->arguments];
        if (name && code == MPI_SUCCESS)
            note_output(call, argument, name);
        else if (!name && has(argument->type, "*") && handle_stem(base_type(argument)) &&
                 !has(argument->type, "const") && pointer_of(argument))
            retire_handle(base_type(argument), pointer_of(argument));
    }
    if (strcmp(call->name, "MPI_Allgather") == 0)
        note_gathered_addresses(call);
    note_poll(call);
    note_choices(call);
    note_errors(call, code);
    return code;
}
