# For every folder of programs that use libmpitest.
include $(top_srcdir)/mpi.mk
include $(top_srcdir)/testing.mk

LDADD = $(top_builddir)/util/libmpitest.la -lm
# A plain program, which any launcher can copy to any node, also with --enable-shared.
AM_LDFLAGS = -static-libtool-libs
EXTRA_DIST = testlist

# Always asked, so that `make NAME` in a folder never links a stale library.
$(top_builddir)/util/libmpitest.la: FORCE
	@$(MAKE) $(AM_MAKEFLAGS) -s -C $(top_builddir)/util libmpitest.la
FORCE:
