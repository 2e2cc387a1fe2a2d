include $(top_srcdir)/folder.mk

noinst_PROGRAMS = access concurrent datarep end_of_file far large layouts manage pointers

noinst_LTLIBRARIES = libio.la
libio_la_SOURCES = calls.c calls.h files.c files.h situations.c situations.h \
    transfer.c transfer.h views.c views.h
libio_la_LIBADD = $(top_builddir)/util/libmpitest.la
LDADD += libio.la
manage_SOURCES = manage.c hints.c hints.h
datarep_SOURCES = datarep.c registered.c registered.h
