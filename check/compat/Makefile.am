# Tests of what libmpitest offers to tests written against MPICH's mpitest.h.
include $(top_srcdir)/link.mk

check_PROGRAMS = arguments collectives communicators dialects endings finalize_at_once \
	finalize_never memory messages no_main settings threads type_pairs type_table windows
noinst_HEADERS = capture.h

# The headers in each dialect in which the compiler can read mpi.h itself.
SYNTAX_CHECK = $(CC) $(DEFS) $(AM_CPPFLAGS) $(CPPFLAGS) -DMPICH_SKIP_MPICXX -DOMPI_SKIP_MPICXX \
	-fsyntax-only -Wall -Wextra -Werror
check-local:
	@for dialect in 'c -std=c89' 'c -std=c99' 'c++ -std=c++98' 'c++ -std=c++17'; do \
	    if echo '#include <mpi.h>' | $(SYNTAX_CHECK) -x $$dialect - 2>/dev/null; then \
	        $(SYNTAX_CHECK) -x $$dialect $(srcdir)/dialects.c || exit 1; \
	    else \
	        echo "mpitest.h not checked as $$dialect: the compiler cannot read mpi.h so"; \
	    fi; \
	done
