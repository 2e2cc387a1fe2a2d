include $(top_srcdir)/folder.mk

noinst_LTLIBRARIES = libfixture.la
libfixture_la_SOURCES = area.c area.h calls.c calls.h meaning.c meaning.h operators.c operators.h \
	party.c party.h pitfalls.c pitfalls.h spec.c spec.h survey.c survey.h trial.c trial.h
# The fixture needs the test library after it.
LDADD += libfixture.la $(top_builddir)/util/libmpitest.la

noinst_PROGRAMS = arguments barriers communicators corners drawn empty_types huge_counts in_flight \
	in_place inter intra operations pending predefined repeated sizes
