/* Faults in the tool interface's life, control variables and categories, and in profiling. */
#include "when.h"

static int starts;

int MPI_T_init_thread(int required, int *provided)
{
    int ignored;
    WHEN(starts > 0, "not_counted", "does not count a further start", return MPI_SUCCESS)
    WHEN(true, "drops_provided", "does not write provided", provided = &ignored)
    starts++;
    return NEXT(MPI_T_init_thread)(required, provided);
}

int MPI_T_finalize(void)
{
    WHEN(starts == 0, "surplus_succeeds", "succeeds when not initialized", return MPI_SUCCESS)
    starts -= starts > 0;
    return NEXT(MPI_T_finalize)();
}

int MPI_Finalize(void)
{
    const int error = NEXT(MPI_Finalize)();
    WHEN(starts > 0, "ends_tools", "also finalizes the tool interface", PMPI_T_finalize())
    return error;
}

/* The faults of 15.3.3, applied after the call. `room` is the length that was passed. */
#define STRING_FAULTS(text, length, room)                                                          \
    if ((length) && (text) && (room) > 0) {                                                        \
        const int used = (int)strlen(text) + 1;                                                    \
        WHEN(used == (room) && used < 3, #text "_cut_unterminated", "does not end a cut " #text,   \
             (text)[used - 1] = 'x')                                                               \
        WHEN(used == (room) && used < 3, #text "_overrun", "writes a byte past a short " #text,    \
             (text)[used] = '\0')                                                                  \
        WHEN(used < (room), #text "_length_kept", "leaves the length of a roomy " #text,           \
             *(length) = (room))                                                                   \
    } else if (length) {                                                                           \
        WHEN(!(text), #text "_length_short", "leaves out the null in the length of " #text,        \
             --*(length))                                                                          \
        WHEN(text, #text "_at_length_0", "ends " #text " though it has no room", (text)[0] = '\0') \
    }

static bool is_last(int index, int (*get_num)(int *))
{
    int count = 0;
    get_num(&count);
    return index == count - 1;
}

int MPI_T_cvar_get_info(int index, char *name, int *name_len, int *verbosity, MPI_Datatype *type,
                        MPI_T_enum *enumtype, char *desc, int *desc_len, int *bind, int *scope)
{
    const int room = name_len ? *name_len : 0;
    const bool last = is_last(index, PMPI_T_cvar_get_num);
    WHEN(!bind, "needs_bind", "refuses a null bind", return MPI_T_ERR_INVALID)
    WHEN(last, "drops_enumtype", "does not write enumtype", enumtype = NULL)
    WHEN(last && !verbosity, "scope_needs_verbosity", "writes scope only along with verbosity",
         scope = NULL)
    WHEN(last && name && !name_len, "name_without_length", "writes a name without a length",
         name[0] = '\0')
    WHEN(index < 2 && !before_init(), "renumbered", "swaps two variables in MPI_Init", index ^= 1)
    const int error = NEXT(MPI_T_cvar_get_info)(index, name, name_len, verbosity, type, enumtype,
                                                desc, desc_len, bind, scope);
    if (error != MPI_SUCCESS)
        return error;
    STRING_FAULTS(name, name_len, room)
    WHEN(last && type, "foreign_type", "gives the datatype MPI_FLOAT", *type = MPI_FLOAT)
    WHEN(last && scope, "bad_scope", "gives a scope that is no constant", *scope = -5)
    WHEN(last && verbosity && world_rank() == 1, "differs_by_rank",
         "gives another verbosity on rank 1", *verbosity = MPI_T_VERBOSITY_MPIDEV_ALL)
    return error;
}

int MPI_T_category_get_info(int index, char *name, int *name_len, char *desc, int *desc_len,
                            int *cvars, int *pvars, int *categories)
{
    const int room = desc_len ? *desc_len : 0;
    const int error = NEXT(MPI_T_category_get_info)(index, name, name_len, desc, desc_len, cvars,
                                                    pvars, categories);
    if (error != MPI_SUCCESS)
        return error;
    STRING_FAULTS(desc, desc_len, room)
    WHEN(cvars && index == 0, "cvars_plus_one", "counts a variable too many", ++*cvars)
    WHEN(cvars && *cvars > 0 && !before_init(), "loses_member", "loses a member in MPI_Init",
         --*cvars)
    return error;
}

int MPI_T_cvar_get_index(const char *name, int *index)
{
    char longer[256];
    const int error = NEXT(MPI_T_cvar_get_index)(name, index);
    WHEN(error, "wrong_code", "reports an unknown name as a bad index",
         return MPI_T_ERR_INVALID_INDEX)
    WHEN(!error && *index > 255, "wraps", "keeps 8 bits of the index", *index &= 255)
    snprintf(longer, sizeof longer, "%sE", name);
    WHEN(error && PMPI_T_cvar_get_index(longer, index) == MPI_SUCCESS, "matches_prefix",
         "takes the beginning of a name for the name", return MPI_SUCCESS)
    return error;
}

int MPI_T_category_get_cvars(int index, int length, int indices[])
{
    int count = 0;
    PMPI_T_category_get_info(index, NULL, NULL, NULL, NULL, &count, NULL, NULL);
    WHEN(length < count && length > 0, "one_too_many", "overruns a short array", length++)
    const int error = NEXT(MPI_T_category_get_cvars)(index, length, indices);
    WHEN(length > count, "clears_rest", "writes the entry after the members", indices[count] = 0)
    WHEN(length >= count && count > 1, "repeats", "lists a member twice", indices[1] = indices[0])
    return error;
}

int MPI_T_cvar_read(MPI_T_cvar_handle handle, void *value)
{
    static _Thread_local char scratch[1 << 16];
    static atomic_int calls;
    const bool rare = ++calls % 50 == 0;
    WHEN(rare, "drops_value", "now and then stores nothing", value = scratch)
    const int error = NEXT(MPI_T_cvar_read)(handle, value);
    WHEN(rare, "widens", "stores an int as 8 bytes", memset((int *)value + 1, 0, sizeof(int)))
    return error;
}

// clang-format off
WRAP(MPI_T_cvar_get_num, (int *count), (count), DROPS(count), )
WRAP(MPI_T_pvar_get_num, (int *count), (count), DROPS(count), )
WRAP(MPI_T_category_get_num, (int *count), (count), DROPS(count), )
WRAP(MPI_T_category_get_index, (const char *name, int *index), (name, index), DROPS(index), )
WRAP(MPI_T_category_changed, (int *number), (number), DROPS(number),
     WHEN(!before_init(), "falls", "is lower after MPI_Init", *number -= 1000))
WRAP(MPI_T_cvar_handle_alloc, (int index, void *object, MPI_T_cvar_handle *handle, int *count),
     (index, object, handle, count), DROPS(count),
     WHEN(*count == 2, "pair_as_one", "counts one element of two", *count = 1))
WRAP(MPI_T_cvar_handle_free, (MPI_T_cvar_handle *handle), (handle), KEEPS(handle), )
WRAP(MPI_T_cvar_write, (MPI_T_cvar_handle handle, const void *value), (handle, value),
     DOES_NOTHING
     WHEN(!before_init(), "wrong_code", "refuses with a code that gives no reason",
          return MPI_T_ERR_INVALID_HANDLE), )
WRAP(MPI_T_pvar_session_create, (MPI_T_pvar_session *session), (session), DROPS(session), )
WRAP(MPI_T_pvar_session_free, (MPI_T_pvar_session *session), (session), KEEPS(session), )
WRAP(MPI_T_pvar_start, (MPI_T_pvar_session session, MPI_T_pvar_handle handle), (session, handle),
     WHEN(handle == MPI_T_PVAR_ALL_HANDLES, "all_of_none", "cannot start all of no handles",
          return MPI_T_ERR_PVAR_NO_STARTSTOP), )
#ifdef HAVE_MPI_T_EVENT_GET_NUM
WRAP(MPI_T_category_get_num_events, (int index, int *count), (index, count), DROPS(count), )
#endif
// clang-format on

int MPI_Pcontrol(const int level, ...)
{
    WHEN(level < 0 || level > 2, "known_levels", "refuses levels other than 0, 1 and 2",
         return MPI_ERR_ARG)
    return NEXT(MPI_Pcontrol)(level);
}

/* Weak, so that it is the program's wrapper and not that of libfault.a. */
#pragma weak MPI_Type_contiguous
int PMPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype *type)
{
    WHEN(true, "calls_back", "is built on its MPI_ name, so a wrapper of that never ends",
         return MPI_Type_contiguous(count, old, type))
    return NEXT(PMPI_Type_contiguous)(count, old, type);
}
