# What exists only for tests written against MPICH's mpitest.h.
libmpitest_la_SOURCES += compat/arguments.c compat/collectives.c compat/comm_checks.c \
	compat/communicators.c compat/context_ids.c compat/hooks.h compat/layout.c compat/layout.h \
	compat/main.c compat/memory.c compat/messages.c compat/queries.c compat/rusage.c \
	compat/settings.c compat/threads.c compat/type_pairs.c compat/type_table.c compat/windows.c
pkginclude_HEADERS += dtypes.h mpicolltest.h mpithreadtest.h

compatincludedir = $(pkgincludedir)/compat
compatinclude_HEADERS = compat/mpich.h
