libdriver_a_SOURCES += repro.c repro.h
