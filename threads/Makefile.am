include $(top_srcdir)/folder.mk

noinst_PROGRAMS = blocking collectives levels messages objects requests storage

noinst_LTLIBRARIES = libsupport.la
libsupport_la_SOURCES = support.h crew.c
# The test library comes again, after the code that calls it.
LDADD += libsupport.la $(top_builddir)/util/libmpitest.la
