# The tests that are drawn from tables and seeds, and checked against the models of util/model.
libfixture_la_SOURCES += access.c access.h batch.c batch.h draw.c script.c script.h \
	state.c state.h step.c
noinst_PROGRAMS += derived empty long_arrays predefined programs
