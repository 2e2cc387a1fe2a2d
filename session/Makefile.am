include $(top_srcdir)/folder.mk

noinst_PROGRAMS = comms life queries threads work work_again

noinst_LTLIBRARIES = libsupport.la
libsupport_la_SOURCES = support.h support.c kinds_of_work.c
# The test library comes again, after the code that calls it.
LDADD += libsupport.la $(top_builddir)/util/libmpitest.la
