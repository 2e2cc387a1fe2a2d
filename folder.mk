# For every test folder. Its Makefile.am adds the programs to noinst_PROGRAMS.
include $(top_srcdir)/mpi.mk
include $(top_srcdir)/testing.mk

LDADD = $(top_builddir)/util/libmpitest.la -lm
EXTRA_DIST = testlist

# Always asked, so that `make NAME` in a folder never links a stale library.
$(top_builddir)/util/libmpitest.la: FORCE
	@$(MAKE) $(AM_MAKEFLAGS) -s -C $(top_builddir)/util libmpitest.la
FORCE:
