libdriver_a_SOURCES += conclude.c conclude.h report.c report.h report_csv.c report_html.c \
	report_junit.c report_markdown.c report_tap.c report_verdict.c report_xml.c

PAGE_FILES = report_page/embed.sh report_page/sections.tsv report_page/style.css \
	report_page/standard.js report_page/model.js report_page/widgets.js report_page/entry.js \
	report_page/chapters.js report_page/single.js report_page/matrix.js report_page/main.js
EXTRA_DIST += $(PAGE_FILES)
CLEANFILES += report_assets.inc

# The page also tells what the suite's sources cite and call.
report_assets.inc: $(PAGE_FILES) $(top_srcdir)/util/functions.tsv $(top_srcdir)/*/*.[ch]
	$(AM_V_GEN)$(SHELL) $(srcdir)/report_page/embed.sh $(top_srcdir) >$@.$$$$ && mv -f $@.$$$$ $@
report_html.$(OBJEXT): report_assets.inc
