/* Dropped outputs and results that are off by one in the start-up and environment calls. */
#include "mechanical.h"

// clang-format off
WRAP(MPI_Init_thread, (int *argc, char ***argv, int required, int *provided),
     (argc, argv, required, provided), DROPS(provided), )
WRAP(MPI_Query_thread, (int *provided), (provided), DROPS(provided), ADDS_ONE(provided))
WRAP(MPI_Is_thread_main, (int *flag), (flag), SAVE_FLAG, KEEPS_FALSE_FLAG)
WRAP(MPI_Initialized, (int *flag), (flag), SAVE_FLAG, KEEPS_FALSE_FLAG)
WRAP(MPI_Finalized, (int *flag), (flag), SAVE_FLAG, KEEPS_FALSE_FLAG)
WRAP(MPI_Get_version, (int *version, int *subversion), (version, subversion),
     DROPS(subversion), TAKES_ONE(version) ADDS_ONE(subversion))
WRAP(MPI_Get_library_version, (char *version, int *length), (version, length),
     DROPS(length), ADDS_ONE(length) UNTERMINATED(version, length))
WRAP(MPI_Get_processor_name, (char *name, int *length), (name, length),
     DROPS(name), ADDS_ONE(length) TAKES_ONE(length) UNTERMINATED(name, length))
// clang-format on
