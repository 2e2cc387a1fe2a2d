include $(top_srcdir)/folder.mk

noinst_PROGRAMS = attr_lookup collectives file_io messages one_sided timer window

collectives_SOURCES = collectives.c collective_calls.c collective_calls.h
file_io_SOURCES = file_io.c file_io.h file_hdf5.c file_mpi.c file_posix.c
file_io_CPPFLAGS = $(AM_CPPFLAGS) $(HDF5_CFLAGS)
file_io_LDADD = $(LDADD) $(HDF5_LIBS)
messages_SOURCES = messages.c packing.c packing.h
one_sided_SOURCES = one_sided.c transfers.c transfers.h

noinst_LTLIBRARIES = libsupport.la
libsupport_la_SOURCES = support.h data.c windows.c
# The test library comes again, after the code that calls it.
LDADD += libsupport.la $(top_builddir)/util/libmpitest.la
