# The measuring core and the phase timers.
libmpitest_la_SOURCES += bench/core.h bench/host.c bench/measure.c bench/output.c bench/phases.c
libmpitest_la_SOURCES += bench/plain.h bench/start.c bench/system_clock.h
benchincludedir = $(pkgincludedir)/bench
benchinclude_HEADERS = bench/mtest_bench.h bench/mtest_phases.h
