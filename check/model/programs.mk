# The reference models against values worked out without them. These are MPI programs for one rank.
check_PROGRAMS += model/reductions model/typemaps
