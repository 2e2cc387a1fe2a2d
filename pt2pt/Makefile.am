include $(top_srcdir)/folder.mk

noinst_LTLIBRARIES = libfixture.la
libfixture_la_SOURCES = calls.c calls.h completers.c completers.h fixture.c fixture.h transfer.c \
	transfer.h
# The fixture needs the test library after it.
LDADD += libfixture.la $(top_builddir)/util/libmpitest.la

noinst_PROGRAMS = buffers cancel communicators completion generalized huge matching modes \
	null_process order queues requests shifts sizes statuses transfers types
