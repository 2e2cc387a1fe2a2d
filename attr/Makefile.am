include $(top_srcdir)/folder.mk

noinst_PROGRAMS = busy comm_kinds concurrent copy delete failing_callback finalize handover \
    history idup keys overwrite predefined predefined_callbacks reentry store type_kinds

noinst_LTLIBRARIES = libattr.la
libattr_la_SOURCES = callbacks.c callbacks.h calls.c calls.h model.c model.h subjects.c subjects.h
libattr_la_LIBADD = $(top_builddir)/util/libmpitest.la
LDADD += libattr.la
