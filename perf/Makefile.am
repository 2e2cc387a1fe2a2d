include $(top_srcdir)/folder.mk

noinst_PROGRAMS = attr_lookup timer window

noinst_LTLIBRARIES = libsupport.la
libsupport_la_SOURCES = sampling.h sampling.c
# The test library comes again, after the code that calls it.
LDADD += libsupport.la $(top_builddir)/util/libmpitest.la
