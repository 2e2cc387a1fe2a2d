# Generators and reference models that the test folders share.
libmpitest_la_SOURCES += model/comms.c
pkginclude_HEADERS += model/mtest_comms.h
