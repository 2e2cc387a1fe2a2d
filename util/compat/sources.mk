# What exists only for tests written against MPICH's mpitest.h.
