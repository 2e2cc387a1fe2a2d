# For every folder whose code is compiled against the MPI library.
CC = $(MPICC)
DEFS = -D_XOPEN_SOURCE=700
DEFAULT_INCLUDES = -I$(srcdir)
AM_CPPFLAGS = -I$(top_builddir)/util -I$(top_srcdir)/util
AM_CFLAGS = $(WARNING_CFLAGS) -pthread
