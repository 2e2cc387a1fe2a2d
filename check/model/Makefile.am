# The models of util/model against values worked out from the standard.
include $(top_srcdir)/folder.mk

check_PROGRAMS = reductions sweeps typemaps
