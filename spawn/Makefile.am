include $(top_srcdir)/folder.mk

noinst_PROGRAMS = connect disconnect family independent launch names

noinst_LTLIBRARIES = libsupport.la
libsupport_la_SOURCES = support.h bridge.c children.c ports.c
# The test library comes again, after the code that calls it.
LDADD += libsupport.la $(top_builddir)/util/libmpitest.la
