/* What a program tells the driver about its cases. docs/formats.md describes the events. */
#ifndef CASES_H
#define CASES_H

#include "json.h"
#include "library.h"

#define EVENT_PREFIX "@mpitest\t"

typedef struct {
    char *name; /* "" stands for what lies outside any case */
    int number, announcements, checks_kept;
    bool skipped, is_ending, after_finalize;
    Outcome outcome;
    json_t *rules; /* by text, whether it was broken */
} Case;

/* Gathers over all the launches of one attempt at an entry. */
typedef struct {
    Case **items;
    size_t count;
    int np;
    Case *current; /* the one to blame if the program dies now */
    json_t *checks, *notes, *advisories, *skips;
    json_t *rules; /* the texts of all cases' rules, as keys */
    Text partial_line;
} Cases;

void cases_init(Cases *cases, int np);
void cases_begin_launch(Cases *cases);
/* Bytes from the event pipe. */
void cases_feed(Cases *cases, const char *bytes, size_t size);
/* One event line, which is cut up. Returns false if it is none. */
bool cases_event(Cases *cases, char *line);
/* Adds `rules` and `by_case` to the line of the entry. */
void cases_describe(const Cases *cases, json_t *result);
void cases_free(Cases *cases);

#endif
