/* Cartesian topologies in plain C, and the library's answers against them. */
#ifndef GRIDS_H
#define GRIDS_H

#include "ranks.h"

enum { MAX_DIMS = 6 };

typedef struct {
    int ndims, dims[MAX_DIMS], periods[MAX_DIMS];
} Grid;

int grid_size(const Grid *grid);
void grid_coords(const Grid *grid, int rank, int *coords);
/* MPI_PROC_NULL past a border. */
int grid_neighbor(const Grid *grid, int rank, int direction, int displacement);

/* Spreads the prime factors of `size` over the dimensions. Bit i of `periodic` is periods[i]. */
Grid random_grid(int size, int ndims, unsigned periodic, MTestRandom *random);
/* For messages: "2p x 3" is periodic in its first dimension. Valid until the next call. */
const char *grid_text(const Grid *grid);

MPI_Comm make_cartesian(MPI_Comm parent, const Grid *grid, int reorder);
/* Every query, for every rank and direction. Local. */
void check_grid(MPI_Comm comm, const Grid *grid);

#endif
