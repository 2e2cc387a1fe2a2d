include $(top_srcdir)/testing.mk

ACLOCAL_AMFLAGS = -I m4
SUBDIRS = driver util attr init rma datatype pt2pt coll comm group topo \
	io errhan info session part spawn threads mpi_t abi perf faults check
EXTRA_DIST = README.md bootstrap runtests testlist libraries docs

calls mutants: all
	@$(MAKE) $(AM_MAKEFLAGS) -C faults $@

# FIGURES chooses among barriers, overhead, busy, cluster, pristine and mpich; see docs/speed.md.
speed: all
	@BUILD_TREE='$(abs_top_builddir)' SOURCE_TREE='$(abs_top_srcdir)' MPICC='$(MPICC)' \
		MPIEXEC='$(MPIEXEC)' $(srcdir)/check/speed/measure $(FIGURES)

# BENCH_OPTS takes options and patterns of `runtests bench`; see docs/benchmarks.md.
bench:
	@$(MAKE) $(AM_MAKEFLAGS) -s -C driver
	@$(MAKE) $(AM_MAKEFLAGS) -s -C perf
	@driver/runtests bench -mpiexec='$(MPIEXEC)' $(BENCH_OPTS)

DEFECTS_PAGE = $(srcdir)/docs/defects.md
defects:
	@(cd $(srcdir) && LC_ALL=C && export LC_ALL && \
		$(AWK) -v folders=testlist -f libraries/list.awk libraries/*.conf) >$(DEFECTS_PAGE)

DISTCLEANFILES += bench.json bench.csv bench.html baseline.json baseline.csv baseline.html

.PHONY: bench calls defects mutants speed
