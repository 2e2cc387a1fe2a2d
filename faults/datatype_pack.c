/* Packing and unpacking, in the library's own representation and in external32. */
#include "when.h"

static void reverse(char *bytes, MPI_Count count, int width)
{
    for (; count-- > 0; bytes += width)
        for (int i = 0; i < width / 2; i++) {
            char kept = bytes[i];
            bytes[i] = bytes[width - 1 - i];
            bytes[width - 1 - i] = kept;
        }
}

static MPI_Datatype without_gaps_between(MPI_Datatype type)
{
    return with_bounds(type, 0, true_bounds_of(type).extent);
}

#define BYTES ((MPI_Count)count * type_size(type))
#define SPACED (count > 1 && BYTES > 0 && bounds_of(type).extent > true_bounds_of(type).extent)
#define PACKING(Count, Size)                                                                       \
    const void *in, Count count, MPI_Datatype type, void *out, Size size, Size *position
#define UNPACKING(Count, Size)                                                                     \
    const void *in, Size size, Size *position, void *out, Count count, MPI_Datatype type

// clang-format off
WRAP(MPI_Pack, (PACKING(int, int), MPI_Comm comm), (in, count, type, out, size, position, comm),
     WHEN(SPACED, "steps_by_true_extent", "reads elements a true extent apart",
          type = without_gaps_between(type)),
     WHEN(count == 0 && *position > 0, "nothing_rewinds", "resets the position if count is 0",
          *position = 0)
     WHEN(*position == size && BYTES > 0, "full_buffer_short",
          "spoils the last byte of a buffer that it fills", ((char *)out)[size - 1] ^= 1))
WRAP(MPI_Unpack, (UNPACKING(int, int), MPI_Comm comm), (in, size, position, out, count, type, comm),
     WHEN(*position > 0 && is_derived(type) && BYTES > 0, "derived_from_start",
          "reads a derived type from the start of the buffer", in = (const char *)in - *position)
     WHEN(count > 1 && BYTES > 65536, "large_short", "leaves out the last element of over 64 KiB",
          count--, *position += type_size(type), in = (const char *)in - type_size(type)), )
WRAP(MPI_Pack_size, (int count, MPI_Datatype type, MPI_Comm comm, int *size), (count, type, comm, size),
     WHEN(count > 1 && is_derived(type) && BYTES > 0, "derived_once",
          "measures one element of a derived type", count = 1), )

WRAP(MPI_Pack_external, (const char name[], PACKING(int, MPI_Aint)),
     (name, in, count, type, out, size, position), ,
     WHEN(type == MPI_UNSIGNED_SHORT && count > 0, "short_little_endian",
          "writes MPI_UNSIGNED_SHORT with its low byte first",
          reverse((char *)out + *position - BYTES, count, 2))
     WHEN(type == MPI_FLOAT && count > 1, "last_float_little_endian",
          "writes the last of several floats with its low byte first",
          reverse((char *)out + *position - 4, 1, 4)))
WRAP(MPI_Unpack_external, (const char name[], UNPACKING(int, MPI_Aint)),
     (name, in, size, position, out, count, type),
     WHEN(is_derived(type) && BYTES > 0, "derived_keeps_position",
          "does not advance past a derived type", position = memcpy(&scratch, position, sizeof *position)),
     WHEN(type == MPI_INT64_T && count > 0, "halves_exchanged", "exchanges the halves of MPI_INT64_T",
          reverse(out, count, 8), reverse(out, 2 * count, 4)))

#if MPI_VERSION >= 4
WRAP(MPI_Pack_c, (PACKING(MPI_Count, MPI_Count), MPI_Comm comm),
     (in, count, type, out, size, position, comm), ,
     WHEN(*position > BYTES && BYTES > 0, "position_not_added",
          "sets the position to the bytes of this call", *position = BYTES))
WRAP(MPI_Unpack_c, (UNPACKING(MPI_Count, MPI_Count), MPI_Comm comm),
     (in, size, position, out, count, type, comm),
     WHEN(SPACED, "steps_by_true_extent", "writes elements a true extent apart",
          type = without_gaps_between(type)), )
WRAP(MPI_Pack_size_c, (MPI_Count count, MPI_Datatype type, MPI_Comm comm, MPI_Count *size),
     (count, type, comm, size), , TAKES_ONE(size))
WRAP(MPI_Pack_external_size_c, (const char name[], MPI_Count count, MPI_Datatype type, MPI_Count *size),
     (name, count, type, size), IGNORES(count, 1), )
#endif
// clang-format on
