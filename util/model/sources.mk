# Generators and reference models that the test folders share.
libmpitest_la_SOURCES += model/comms.c model/unchanged_comms.c
libmpitest_la_SOURCES += model/basic.c model/number.h model/reduce.c model/values.c
libmpitest_la_SOURCES += model/commit.c model/data.c model/describe.c model/generate.c
libmpitest_la_SOURCES += model/typemap.c
nobase_pkginclude_HEADERS = model/mtest_data.h model/mtest_ops.h model/mtest_types.h
libmpitest_la_SOURCES += model/members.c model/sets.c
nobase_pkginclude_HEADERS += model/mtest_comms.h model/mtest_sets.h
