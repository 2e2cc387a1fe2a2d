include $(top_srcdir)/folder.mk

noinst_LTLIBRARIES = libfixture.la
libfixture_la_SOURCES = array_shapes.c calls.c calls.h canonical.c checks.c checks.h families.c \
	families.h shapes.c shapes.h
# The fixture needs the test library after it.
LDADD += libfixture.la $(top_builddir)/util/libmpitest.la -lm

noinst_PROGRAMS = addresses bounds decode elements external32 huge kinds large lifetimes names \
	pack removed transfer wide
