include $(top_srcdir)/folder.mk

noinst_PROGRAMS = accessors constructors life_cycle

noinst_LTLIBRARIES = libgroup.la
libgroup_la_SOURCES = samples.c samples.h
libgroup_la_LIBADD = $(top_builddir)/util/libmpitest.la
LDADD += libgroup.la
