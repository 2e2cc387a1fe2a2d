include $(top_srcdir)/folder.mk

noinst_PROGRAMS = history pairs users

noinst_LTLIBRARIES = libsupport.la
libsupport_la_SOURCES = model.c model.h
# The test library comes again, after the code that calls it.
LDADD += libsupport.la $(top_builddir)/util/libmpitest.la
