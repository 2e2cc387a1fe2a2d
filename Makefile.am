include $(top_srcdir)/testing.mk

ACLOCAL_AMFLAGS = -I m4
SUBDIRS = driver util attr init rma perf faults check
EXTRA_DIST = README.md bootstrap runtests testlist libraries docs

mutants: all
	@$(MAKE) $(AM_MAKEFLAGS) -C faults mutants

.PHONY: mutants
