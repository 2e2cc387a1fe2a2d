/* Every kind of datatype holds attributes, and only MPI_Type_dup passes any on. */
#include "subjects.h"

enum {
    CONTIGUOUS,
    VECTOR,
    HVECTOR,
    INDEXED,
    HINDEXED,
    INDEXED_BLOCK,
    HINDEXED_BLOCK,
    STRUCT,
    SUBARRAY,
    DARRAY,
    RESIZED,
    CONSTRUCTOR_COUNT
};

static const char *const constructor_names[CONSTRUCTOR_COUNT] = {
    "contiguous",     "vector", "hvector",  "indexed", "hindexed", "indexed_block",
    "hindexed_block", "struct", "subarray", "darray",  "resized"};

/* A function that builds a type of n elements. With n = 1 it has the layout of the old type, which
 * a library may be tempted to duplicate. */
#define DEFINE_BUILDER(name, suffix, Count, Address)                                               \
    static int name(int constructor, Count n, MPI_Datatype old, MPI_Aint extent,                   \
                    MPI_Datatype *type)                                                            \
    {                                                                                              \
        const Count ones[] = {1, 1}, places[] = {0, 2}, zero = 0;                                  \
        const Address bytes[] = {0, 2 * extent};                                                   \
        const MPI_Datatype olds[] = {old, old};                                                    \
        const int one = 1, block = MPI_DISTRIBUTE_BLOCK, standard = MPI_DISTRIBUTE_DFLT_DARG;      \
        switch (constructor) {                                                                     \
        case CONTIGUOUS:                                                                           \
            return MPI_Type_contiguous##suffix(n, old, type);                                      \
        case VECTOR:                                                                               \
            return MPI_Type_vector##suffix(n, 1, n, old, type);                                    \
        case HVECTOR:                                                                              \
            return MPI_Type_create_hvector##suffix(n, 1, n * extent, old, type);                   \
        case INDEXED:                                                                              \
            return MPI_Type_indexed##suffix(n, ones, places, old, type);                           \
        case HINDEXED:                                                                             \
            return MPI_Type_create_hindexed##suffix(n, ones, bytes, old, type);                    \
        case INDEXED_BLOCK:                                                                        \
            return MPI_Type_create_indexed_block##suffix(n, 1, places, old, type);                 \
        case HINDEXED_BLOCK:                                                                       \
            return MPI_Type_create_hindexed_block##suffix(n, 1, bytes, old, type);                 \
        case STRUCT:                                                                               \
            return MPI_Type_create_struct##suffix(n, ones, bytes, olds, type);                     \
        case SUBARRAY:                                                                             \
            return MPI_Type_create_subarray##suffix(1, &n, &n, &zero, MPI_ORDER_C, old, type);     \
        case DARRAY:                                                                               \
            return MPI_Type_create_darray##suffix(1, 0, 1, &n, &block, &standard, &one,            \
                                                  MPI_ORDER_C, old, type);                         \
        default:                                                                                   \
            return MPI_Type_create_resized##suffix(old, 0, n * extent, type);                      \
        }                                                                                          \
    }

DEFINE_BUILDER(build_small, , int, MPI_Aint)
#ifdef HAVE_MPI_TYPE_CONTIGUOUS_C
DEFINE_BUILDER(build_large, _c, MPI_Count, MPI_Count)
#endif

static Object *build(int constructor, bool large, int count, const Object *old)
{
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Aint lower, extent;
    MTEST_CALL(MPI_Type_get_extent(old->handle.type, &lower, &extent));
    tolerate_copies(true);
    if (!large)
        MTEST_CALL(build_small(constructor, count, old->handle.type, extent, &type));
#ifdef HAVE_MPI_TYPE_CONTIGUOUS_C
    else
        MTEST_CALL(build_large(constructor, count, old->handle.type, extent, &type));
#endif
    tolerate_copies(false);
    Object *object = adopt(constructor_names[constructor], type_handle(type), false);
    object->source = old;
    return object;
}

/* Those that would be copied have no delete callbacks, which would also run for a library's
 * private duplicates. */
static void set_willing_attributes(Object *type)
{
    set_attribute(type, create_key(DATATYPE, COPY_SAME, NULL_DELETE_FN), fresh_value());
    set_attribute(type, create_key(DATATYPE, DUP_FN, NULL_DELETE_FN), fresh_value());
    set_attribute(type, create_key(DATATYPE, NULL_COPY_FN, DELETE_OWN), fresh_value());
}

static void build_on(Object *old, int constructor, bool large, int count)
{
    set_willing_attributes(old);
    Object *type = build(constructor, large, count, old);
    check_attributes("MPI-5.0 5.1.10: of the constructors, MPI_Type_dup alone copies attributes");
    set_assorted_attributes(type);
    if (count == 2) {
        tolerate_copies(true);
        MTEST_CALL(MPI_Type_commit(&type->handle.type));
        tolerate_copies(false);
    }
    if (!old->predefined && count == 2)
        free_object(old);
    duplicate(type, DUP);
    check_attributes("MPI-5.0 7.7.4: a key serves any datatype, and its duplicates");
}

static void try_constructor(int constructor, bool large)
{
#ifndef HAVE_MPI_TYPE_CONTIGUOUS_C
    if (large) {
        MTest_Missing("MPI_Type_contiguous_c", 4, 0);
        return;
    }
#endif
    for (const Subject *subject = subjects; subject->name; subject++)
        for (int count = 1; count <= 2 && subject->class == DATATYPE; count++) {
            MTest_Detail("%d of a %s", count, subject->name);
            Object *old = open_subject(subject);
            if (old)
                build_on(old, constructor, large, count);
            clean_up();
        }
}

/* The attributes of a type that decoding returns are undefined; those of the original are not. */
static void decoded(void)
{
    int count;
    MPI_Aint no_address;
    MPI_Datatype returned;
    Object *old = build(VECTOR, false, 2, adopt("MPI_INT", type_handle(MPI_INT), true));
    set_willing_attributes(old);
    Object *type = build(CONTIGUOUS, false, 2, old);
    tolerate_copies(true);
    MTEST_CALL(MPI_Type_get_contents(type->handle.type, 1, 0, 1, &count, &no_address, &returned));
    tolerate_copies(false);
    MTEST_CALL(MPI_Type_free(&returned));
    check_attributes("MPI-5.0 5.1.13: a decoded datatype is freed without harm to the original");
    clean_up();
}

/* None of these is a synonym of another. */
static void predefined_types(void)
{
#define NAMED(constant) .name = #constant, .type = (constant)
    const struct {
        const char *name;
        MPI_Datatype type;
    } types[] = {{NAMED(MPI_CHAR)},
                 {NAMED(MPI_SIGNED_CHAR)},
                 {NAMED(MPI_UNSIGNED_CHAR)},
                 {NAMED(MPI_BYTE)},
                 {NAMED(MPI_PACKED)},
                 {NAMED(MPI_WCHAR)},
                 {NAMED(MPI_SHORT)},
                 {NAMED(MPI_UNSIGNED_SHORT)},
                 {NAMED(MPI_INT)},
                 {NAMED(MPI_UNSIGNED)},
                 {NAMED(MPI_LONG)},
                 {NAMED(MPI_UNSIGNED_LONG)},
                 {NAMED(MPI_LONG_LONG)},
                 {NAMED(MPI_UNSIGNED_LONG_LONG)},
                 {NAMED(MPI_FLOAT)},
                 {NAMED(MPI_DOUBLE)},
                 {NAMED(MPI_LONG_DOUBLE)},
                 {NAMED(MPI_C_BOOL)},
                 {NAMED(MPI_INT8_T)},
                 {NAMED(MPI_INT16_T)},
                 {NAMED(MPI_INT32_T)},
                 {NAMED(MPI_INT64_T)},
                 {NAMED(MPI_UINT8_T)},
                 {NAMED(MPI_UINT16_T)},
                 {NAMED(MPI_UINT32_T)},
                 {NAMED(MPI_UINT64_T)},
                 {NAMED(MPI_C_FLOAT_COMPLEX)},
                 {NAMED(MPI_C_DOUBLE_COMPLEX)},
                 {NAMED(MPI_C_LONG_DOUBLE_COMPLEX)},
                 {NAMED(MPI_AINT)},
                 {NAMED(MPI_OFFSET)},
                 {NAMED(MPI_COUNT)},
                 {NAMED(MPI_2INT)},
                 {NAMED(MPI_SHORT_INT)},
                 {NAMED(MPI_LONG_INT)},
                 {NAMED(MPI_FLOAT_INT)},
                 {NAMED(MPI_DOUBLE_INT)},
                 {NAMED(MPI_LONG_DOUBLE_INT)}};
    Key *key = create_key(DATATYPE, COPY_CHANGED, DELETE_OWN);
    for (size_t i = 0; i < MTEST_COUNT(types); i++) {
        if (types[i].type == MPI_DATATYPE_NULL)
            continue;
        Object *type = adopt(types[i].name, type_handle(types[i].type), true);
        check_attribute(type, key, "MPI-5.0 7.7.1: an attribute is specific to its object");
        set_attribute(type, key, fresh_value());
        duplicate(type, DUP);
    }
    check_attributes("MPI-5.0 7.7.4: a key serves any datatype, and its duplicates");
    clean_up();
}

int main(int argc, char **argv)
{
    start_subjects(&argc, &argv);
    for (int large = 0; large <= 1; large++)
        for (int constructor = 0; constructor < CONSTRUCTOR_COUNT; constructor++)
            if (MTest_Case("%s%s", constructor_names[constructor], large ? "_c" : ""))
                try_constructor(constructor, large);
    if (MTest_Case("decoded"))
        decoded();
    if (MTest_Case("predefined types"))
        predefined_types();
    return finish_subjects();
}
