include $(top_srcdir)/mpi.mk

# One word for each batch of faults: NAME.so is built from NAME.c.
BATCHES = \
	attr_callbacks.so attr_constructors.so attr_mechanical.so attr_store.so \
	init_environment.so init_finalize.so init_mechanical.so init_state.so \
	rma_atomicity.so rma_data.so rma_late.so rma_mechanical.so rma_sync.so rma_window.so \
	datatype_layout.so datatype_mechanical.so datatype_pack.so \
	pt2pt_completion.so pt2pt_data.so pt2pt_mechanical.so coll_data.so coll_reduce.so \
	comm_context.so comm_mechanical.so group_mechanical.so topo_mechanical.so topo_neighbor.so \
	io_access.so io_files.so errhan_codes.so errhan_handlers.so info_store.so \
	session_state.so part_data.so \
	spawn_disconnect.so \
	threads_blocking.so threads_ownership.so threads_races.so \
	mpi_t_measures.so mpi_t_queries.so abi_conversions.so \
	mixed_one_attr.so mixed_one_init.so mixed_one_rma.so \
	mixed_two_attr.so mixed_two_init.so mixed_two_rma.so \
	mixed_three_attr.so mixed_three_init.so mixed_three_rma.so \
	mixed_four_datatype.so mixed_four_pt2pt.so mixed_four_coll.so mixed_four_comm_group.so \
	mixed_four_topo.so \
	mixed_five_datatype.so mixed_five_pt2pt.so mixed_five_coll.so mixed_five_comm_group.so \
	mixed_five_topo.so \
	mixed_six_attr.so mixed_six_init.so mixed_six_rma.so \
	mixed_seven_attr.so mixed_seven_init.so mixed_seven_rma.so \
	mixed_eight_attr.so mixed_eight_init.so mixed_eight_rma.so \
	mixed_nine_attr.so mixed_nine_init.so mixed_nine_rma.so \
	mixed_ten_attr.so mixed_ten_init.so mixed_ten_rma.so \
	mixed_eleven_attr.so mixed_eleven_init.so mixed_eleven_rma.so \
	mixed_twelve_attr.so mixed_twelve_init.so mixed_twelve_rma.so \
	mixed_thirteen_attr.so mixed_thirteen_init.so mixed_thirteen_rma.so \
	mixed_fourteen_datatype.so mixed_fourteen_pt2pt.so mixed_fourteen_coll.so \
	mixed_fourteen_comm_group.so mixed_fourteen_topo.so \
	mixed_fifteen_attr.so mixed_fifteen_init.so mixed_fifteen_rma.so \
	mixed_sixteen_io.so mixed_sixteen_errhan.so mixed_sixteen_session.so

# What MPICH 4.0.2 lacks or breaks itself: make mutants BATCHES='$(NEWER_BATCHES)'
NEWER_BATCHES = abi_mpich5.so errhan_mpich5.so mpi_t_mpich5.so session_mpich5.so \
	spawn_launch_mpich5.so spawn_ports_mpich5.so

# The tests that are run against them, and the faults: make mutants FAULTS='rma_*'
MUTANT_TESTS = attr init rma datatype pt2pt coll comm group topo \
	io errhan info session part spawn threads mpi_t abi
FAULTS = *

EXTRA_DIST = $(BATCHES:.so=.c) $(NEWER_BATCHES:.so=.c) \
	mechanical.h mixed_attr.h mixed_rma.h when.h preload \
	entry_points.c
# With their folder, since these are also the names of targets.
EXTRA_DIST += $(srcdir)/calls $(srcdir)/mutants
AM_CPPFLAGS += -D_GNU_SOURCE -I.
AM_CFLAGS += -fPIC

if CAN_PRELOAD
# An archive, so that a batch gets only those routing wrappers that it uses.
check_LIBRARIES = libfault.a
libfault_a_SOURCES = access.c access.h epoch.c epoch.h fault.c fault.h key.c key.h query.c \
	collective.c collective.h completion.c completion.h damage.c damage.h objects.h \
	recipe.c recipe.h transfer.c transfer.h
check_DATA = $(BATCHES) $(NEWER_BATCHES) entry_points.so
CLEANFILES = $(check_DATA) entry_points.inc

SUFFIXES = .so
.c.so:
	$(AM_V_CCLD)$(COMPILE) -shared $(LDFLAGS) -o $@ $< libfault.a -ldl
$(BATCHES) $(NEWER_BATCHES): libfault.a mechanical.h mixed_attr.h mixed_rma.h when.h

mutants: $(BATCHES)
	@$(srcdir)/mutants $(top_builddir) '$(MUTANT_TESTS)' '$(FAULTS)' $(BATCHES)

entry_points.so: entry_points.inc libfault.a
# A name that mpi.h makes a macro leads to no entry point.
entry_points.inc: Makefile $(top_srcdir)/util/functions.tsv
	$(AM_V_GEN)$(AWK) '/^MPI/ { type = $$1 ~ /^MPI_Wti/ ? "double" : "intptr_t"; \
		print "#ifndef " $$1 "\nENTRY_POINT(" type ", " $$1 ")\n#endif"; \
		if ($$3 == "yes") print "ENTRY_POINT(" type ", " $$1 "_c)" }' \
		$(top_srcdir)/util/functions.tsv >$@

calls: entry_points.so
	@$(srcdir)/calls $(top_builddir) '$(MUTANT_TESTS)'

clean-local:
	rm -rf mutants.out
else
calls mutants:
	@echo 'make $@ needs Linux, to preload its faults' >&2; exit 2
endif

.PHONY: calls mutants
