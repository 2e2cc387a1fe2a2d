include $(top_srcdir)/folder.mk

noinst_PROGRAMS = compare contexts create free hints idup inherit inter names split split_type

noinst_LTLIBRARIES = libcomm.la
libcomm_la_SOURCES = parents.c parents.h
libcomm_la_LIBADD = $(top_builddir)/util/libmpitest.la
LDADD += libcomm.la
