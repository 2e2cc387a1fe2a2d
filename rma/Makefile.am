include $(top_srcdir)/folder.mk

noinst_LTLIBRARIES = libfixture.la
libfixture_la_SOURCES = epoch.c fixture.c fixture.h
LDADD = libfixture.la $(top_builddir)/util/libmpitest.la -lm

noinst_PROGRAMS =

include $(srcdir)/generated.mk
