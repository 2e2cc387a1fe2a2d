# The installed suite has the layout of a built tree, with the sources that `runtests repro` reads.
suitedir = $(pkglibexecdir)/$(subdir)

install-exec-local:
	$(MKDIR_P) '$(DESTDIR)$(suitedir)'
	$(LIBTOOL) --quiet --mode=install $(INSTALL_PROGRAM) $(noinst_PROGRAMS) '$(DESTDIR)$(suitedir)'

install-data-local:
	for folder in . $(SOURCE_FOLDERS); do \
		$(MKDIR_P) '$(DESTDIR)$(suitedir)'/$$folder || exit; \
		for file in $(srcdir)/$$folder/* $$folder/*.h $$folder/*.inc; do \
			case $$file in *.[ch] | *.inc | *.am | *.mk | *.tsv | *.txt | */testlist) \
				test ! -f $$file || $(INSTALL_DATA) $$file '$(DESTDIR)$(suitedir)'/$$folder || exit ;; \
			esac; \
		done; \
	done

uninstall-local:
	rm -rf '$(DESTDIR)$(suitedir)'
