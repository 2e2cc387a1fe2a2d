include $(top_srcdir)/mpi.mk

lib_LTLIBRARIES = libmpitest.la
libmpitest_la_SOURCES = buffer.c case.c check.c event.c internal.h lifecycle.c random.c scratch.c \
    shrink.c sweep.c thread.c
pkginclude_HEADERS = mpitest.h mtest_buffer.h mtest_check.h mtest_random.h mtest_scratch.h \
    mtest_sweep.h mtest_thread.h
nodist_pkginclude_HEADERS = mpitestconf.h mtest_features.h

noinst_PROGRAMS = probe
probe_LDADD = $(DL_LIBS)
EXTRA_DIST = functions.tsv optional_functions.txt

include $(srcdir)/compat/sources.mk
include $(srcdir)/model/sources.mk
include $(srcdir)/bench/sources.mk
