/* Dropped outputs, ignored arguments and results that are off by one in the window calls. */
#include "mechanical.h"

// clang-format off
WRAP(MPI_Win_create, (void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win),
     (base, size, unit, info, comm, win), IGNORES(unit, 1), )
WRAP(MPI_Win_allocate_shared,
     (MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win),
     (size, unit, info, comm, base, win), IGNORES(unit, 1), )
WRAP(MPI_Win_shared_query, (MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base),
     (win, rank, size, unit, base), DROPS(size) DROPS(unit), TAKES_ONE(size))
WRAP(MPI_Win_free, (MPI_Win *win), (win), KEEPS(win), )
WRAP(MPI_Win_test, (MPI_Win win, int *flag), (win, flag), SAVE_FLAG, KEEPS_FALSE_FLAG)
WRAP(MPI_Win_set_name, (MPI_Win win, const char *name), (win, name), DOES_NOTHING, )
WRAP(MPI_Win_get_name, (MPI_Win win, char *name, int *length), (win, name, length),
     DROPS(length), ADDS_ONE(length) UNTERMINATED(name, length))
WRAP(MPI_Win_get_info, (MPI_Win win, MPI_Info *info), (win, info), DROPS(info), )
#ifdef HAVE_MPI_WIN_CREATE_C
WRAP(MPI_Win_create_c,
     (void *base, MPI_Aint size, MPI_Aint unit, MPI_Info info, MPI_Comm comm, MPI_Win *win),
     (base, size, unit, info, comm, win), IGNORES(unit, 1), )
WRAP(MPI_Win_allocate_c,
     (MPI_Aint size, MPI_Aint unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win),
     (size, unit, info, comm, base, win), IGNORES(unit, 1), )
WRAP(MPI_Win_shared_query_c, (MPI_Win win, int rank, MPI_Aint *size, MPI_Aint *unit, void *base),
     (win, rank, size, unit, base), , ADDS_ONE(unit))
#endif
// clang-format on
