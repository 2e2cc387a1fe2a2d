# The driver's modules from inside. `./unit 'attempt*'` runs the tests whose names match.
AUTOMAKE_OPTIONS = serial-tests
AM_CPPFLAGS = -I$(top_srcdir)/driver $(JANSSON_CFLAGS)
AM_CFLAGS = $(WARNING_CFLAGS)

if HAVE_CMOCKA
check_PROGRAMS = unit
TESTS = unit
endif
EXTRA_PROGRAMS = simulate
simulate_LDADD = $(top_builddir)/driver/libdriver.a $(DRIVER_LIBS)
CLEANFILES = simulate

unit_SOURCES = unit.c unit.h attempt.c library.c overlay.c record.c schedule.c testlist.c text.c \
	verdict.c
unit_SOURCES += statistics.c
unit_LDADD = $(top_builddir)/driver/libdriver.a $(DRIVER_LIBS) -lcmocka
