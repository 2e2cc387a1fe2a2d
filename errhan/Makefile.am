include $(top_srcdir)/folder.mk

noinst_PROGRAMS = abort bad_calls codes defaults fatal handlers history raised truncation
bad_calls_SOURCES = bad_calls.c bad_calls.h bad_communication.c bad_objects.c

noinst_LTLIBRARIES = libsupport.la
libsupport_la_SOURCES = ending.c ending.h guard.c guard.h objects.c objects.h places.c places.h
# The test library comes again, after the code that calls it.
LDADD += libsupport.la $(top_builddir)/util/libmpitest.la
