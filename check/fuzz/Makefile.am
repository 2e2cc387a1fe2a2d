# libFuzzer targets for the driver's parsers. `make check` only compiles them; `make fuzz` runs
# each for FUZZ_SECONDS, and leaves an input that breaks one in TARGET-crash-*.
AM_CPPFLAGS = -I$(top_srcdir)/driver $(JANSSON_CFLAGS)
AM_CFLAGS = $(WARNING_CFLAGS)

check_LIBRARIES = libtargets.a
libtargets_a_SOURCES = fuzz.h catalogue.c launches.c overlay.c record.c testlist.c
EXTRA_DIST = catalogue.seed launches.seed overlay.seed record.seed testlist.seed

FUZZ_TARGETS = testlist overlay catalogue launches record
FUZZ_SECONDS = 30
FUZZ_CC = clang
FUZZ_COMPILE = $(FUZZ_CC) -std=c11 -O1 -g -fsanitize=fuzzer,address,undefined \
	-fno-sanitize-recover=all -I$(top_builddir) $(AM_CPPFLAGS) $(CPPFLAGS)

# The driver once more, instrumented.
instrumented.a: $(top_builddir)/driver/libdriver.a
	$(AM_V_GEN)rm -rf $@ objects && mkdir objects && \
	for object in `$(AR) t $(top_builddir)/driver/libdriver.a | grep '\.o$$'`; do \
	    $(FUZZ_COMPILE) -c -o objects/$$object $(top_srcdir)/driver/$${object%.o}.c || exit 1; \
	done && $(AR) cr $@ objects/*.o && $(RANLIB) $@

fuzz:
	@cd $(top_builddir)/driver && $(MAKE) $(AM_MAKEFLAGS) libdriver.a
	@$(MAKE) $(AM_MAKEFLAGS) instrumented.a
	@for target in $(FUZZ_TARGETS); do \
	    $(FUZZ_COMPILE) -o fuzz-$$target $(srcdir)/$$target.c instrumented.a $(DRIVER_LIBS) && \
	    mkdir -p corpus/$$target && cp -f $(srcdir)/$$target.seed corpus/$$target || exit 1; \
	    ./fuzz-$$target -max_total_time=$(FUZZ_SECONDS) -timeout=10 -rss_limit_mb=1024 \
	        -artifact_prefix=$$target- corpus/$$target >$$target.log 2>&1 || \
	        { tail -n 60 $$target.log; exit 1; }; \
	    echo "$$target: `tail -n 1 $$target.log`"; \
	done

clean-local:
	rm -rf corpus objects instrumented.a fuzz-* *.log

.PHONY: fuzz
