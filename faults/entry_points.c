/* One fault for each entry point of the library: the call returns 0 and does nothing. What reaches
 * it is called by the suite, and what catches it checks its effect. See `make calls`. */
#include "fault.h"

#include <link.h>

/* No MPI function has more than 13 arguments, and each is an integer or a pointer. Passing on as
 * many words as that needs no prototypes, which differ between libraries and editions. */
#define PARAMETERS                                                                                 \
    intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g,            \
        intptr_t h, intptr_t i, intptr_t j, intptr_t k, intptr_t l, intptr_t m
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m

#define ENTRY_POINT(result, name) NUMBER_##name,
enum {
#include "entry_points.inc"
    ENTRY_POINT_COUNT
};
#undef ENTRY_POINT

#define ENTRY_POINT(result, name) {#name, "returns 0 and does nothing", NULL, false, false},
static struct fault faults[ENTRY_POINT_COUNT] = {
#include "entry_points.inc"
};
#undef ENTRY_POINT

static void *_Atomic next[ENTRY_POINT_COUNT];
static uintptr_t program_start, program_end;

/* The first object is the program. */
static int find_program(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
            program_start = object->dlpi_addr + segment->p_vaddr;
            program_end = program_start + segment->p_memsz;
        }
    }
    return 1;
}

static void *next_function(int number)
{
    if (!next[number])
        next[number] = dlsym(RTLD_NEXT, faults[number].name);
    return next[number];
}

__attribute__((constructor)) static void register_entry_points(void)
{
    /* This call also keeps the MPI library among those that get loaded for a listing. */
    int major, minor;
    PMPI_Get_version(&major, &minor);
    dl_iterate_phdr(find_program, NULL);
    for (int number = 0; number < ENTRY_POINT_COUNT; number++)
        if (!getenv("MPITEST_FAULT_LIST") || next_function(number))
            fault_register(&faults[number]);
}

/* The library's calls of its own functions do not count. */
static bool strikes(int number, const void *caller)
{
    return (uintptr_t)caller >= program_start && (uintptr_t)caller < program_end &&
           fault_strikes(&faults[number]);
}

#define ENTRY_POINT(result, name)                                                                  \
    result wrap_##name(PARAMETERS) __asm__(#name);                                                 \
    result wrap_##name(PARAMETERS)                                                                 \
    {                                                                                              \
        if (strikes(NUMBER_##name, __builtin_return_address(0)))                                   \
            return 0;                                                                              \
        return (__extension__(result(*)(PARAMETERS)) next_function(NUMBER_##name))(ARGUMENTS);     \
    }
#include "entry_points.inc"
