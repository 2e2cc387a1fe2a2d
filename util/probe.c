/* Tells the driver which library the tests were built with, and how many ranks it joined. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The loader passes over a preloaded file that it cannot use, and another library would be tested.
 */
static const char *abi_library_trouble(const char *path)
{
#ifdef MPI_ABI_VERSION
    void *chosen = dlopen(path, RTLD_LAZY), *program = dlopen(NULL, RTLD_LAZY);
    if (!chosen)
        return dlerror();
    return dlsym(chosen, "PMPI_Init") == dlsym(program, "PMPI_Init")
               ? NULL
               : "it is not the MPI library that got loaded";
#else
    (void)path;
    return "the tests were not built for the standard ABI; configure them with MPICC=mpicc_abi";
#endif
}

int main(int argc, char **argv)
{
    static char library[MPI_MAX_LIBRARY_VERSION_STRING + 1];
    int rank, size, major, minor, length;

    const char *chosen = getenv("MPITEST_ABI_LIBRARY");
    const char *trouble = chosen ? abi_library_trouble(chosen) : NULL;
    if (trouble) {
        printf("--abi-library %s: %s\n", chosen, trouble);
        return 1;
    }
    PMPI_Init(&argc, &argv);
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    PMPI_Get_version(&major, &minor);
    PMPI_Get_library_version(library, &length);
    library[strcspn(library, "\n")] = '\0';
    if (rank == 0)
        printf("mpitest probe: %d %d.%d %s\n", size, major, minor, library);
    fflush(stdout);
    PMPI_Finalize();
    return 0;
}
