# The models of util/model against values worked out from the standard.
include $(top_srcdir)/link.mk

check_PROGRAMS = reductions sweeps typemaps
