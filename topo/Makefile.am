include $(top_srcdir)/folder.mk

noinst_PROGRAMS = cartesian dims distributed_graph graph inherit neighbor neighbor_large \
    neighbor_pending

noinst_LTLIBRARIES = libtopo.la
libtopo_la_SOURCES = calls.c calls.h dist_graphs.c exchange.c exchange.h graphs.c graphs.h \
    grids.c grids.h neighborhoods.c neighborhoods.h ranks.c ranks.h
libtopo_la_LIBADD = $(top_builddir)/util/libmpitest.la
LDADD += libtopo.la
