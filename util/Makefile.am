include $(top_srcdir)/mpi.mk
include $(top_srcdir)/install.mk

SOURCE_FOLDERS = bench compat model repro

lib_LTLIBRARIES = libmpitest.la
libmpitest_la_SOURCES = buffer.c case.c check.c event.c internal.h lifecycle.c random.c scratch.c \
    shrink.c sweep.c thread.c
# current:revision:age, by Libtool's rules
libmpitest_la_LDFLAGS = -version-info 0:0:0
pkginclude_HEADERS = mpitest.h mtest_buffer.h mtest_check.h mtest_random.h mtest_scratch.h \
    mtest_sweep.h mtest_thread.h
nodist_pkginclude_HEADERS = mpitestconf.h mtest_features.h

noinst_PROGRAMS = probe
probe_LDADD = $(DL_LIBS)
EXTRA_DIST = functions.tsv optional_functions.txt
# Read by `runtests repro`, and compiled only as part of what it writes.
EXTRA_DIST += repro mtest_trace.h

include $(srcdir)/compat/sources.mk
include $(srcdir)/model/sources.mk
include $(srcdir)/bench/sources.mk
