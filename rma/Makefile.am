include $(top_srcdir)/folder.mk

noinst_LTLIBRARIES = libfixture.la
libfixture_la_SOURCES = call.c call.h epoch.c exchange.c exchange.h fixture.c fixture.h pattern.c
# The fixture needs the test library after it.
LDADD += libfixture.la $(top_builddir)/util/libmpitest.la

noinst_PROGRAMS = addresses alloc_mem atomicity attach attributes bases buffers busy_target \
	communicators completion degenerate displacements endurance fence handover hints \
	large_window life_cycle locks many_blocks names neighbours ordering post_start requests \
	roomy runs shared sizes synchronizations

# The tests that are drawn from tables and seeds, and checked against the models of util/model.
libfixture_la_SOURCES += access.c access.h batch.c batch.h draw.c script.c script.h \
	state.c state.h step.c
noinst_PROGRAMS += derived empty long_arrays predefined programs
