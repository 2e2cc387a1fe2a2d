check_PROGRAMS += arguments collectives communicators dialects endings
check_PROGRAMS += finalize_at_once finalize_never memory messages no_main
check_PROGRAMS += settings threads type_pairs type_table windows
