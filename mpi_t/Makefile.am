include $(top_srcdir)/folder.mk

noinst_PROGRAMS = catalog categories cvars events lifetimes misuse profiling pvars

noinst_LTLIBRARIES = libtools.la
libtools_la_SOURCES = tools.h entries.c setting.c values.c
# The test library comes again, after the code that calls it.
LDADD += libtools.la $(top_builddir)/util/libmpitest.la
EXTRA_DIST += .clang-format
