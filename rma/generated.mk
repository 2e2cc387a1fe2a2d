# The tests that are drawn from tables and seeds, and checked against the models of util/model.
libfixture_la_SOURCES += access.c access.h batch.c batch.h script.c script.h
noinst_PROGRAMS += derived empty long_arrays predefined programs
