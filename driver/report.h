/* Reports, made from the record alone and in testlist order. */
#ifndef REPORT_H
#define REPORT_H

#include "options.h"
#include "record.h"

/* Writes the reports that the options name. Each replaces its file at once, so none is ever seen
 * half written. An early set, made before any entry has run, passes over pipes and devices. */
bool write_reports(const Options *options, const Record *record, bool early);
/* The same for records side by side. Only the page, Markdown and CSV can hold more than one. */
bool write_joint_reports(const Options *options, const Record *records, size_t count);

/* For the writers. */
typedef struct {
    FILE *file;
    const Options *options;
    const Record *records;
    size_t record_count;
    const Record *record; /* the one whose entries are being written; else the first */
} Report;

/* `entry` and `end` may be null. */
typedef struct {
    void (*begin)(const Report *report);
    void (*entry)(const Report *report, size_t number, const json_t *result);
    void (*end)(const Report *report);
} Writer;

extern const Writer xml_writer, tap_writer, junit_writer, html_writer, markdown_writer, csv_writer;

/* The record's start time with `separators` after its day, hour and minute, as far as they go. */
char *report_date(const Record *record, const char *separators);
/* "./rma", as MPICH's reports name a folder. */
char *report_folder(const json_t *result);
/* A member that is a list of strings, with blanks between. */
char *report_words(const json_t *result, const char *key);
/* "MPICH 4.0.2". */
char *report_library(const json_t *header);
/* What a reader needs besides the reason: output, stacks, known defects and the command. */
char *report_details(const json_t *result);
size_t count_failures(const Record *record);
/* "3 entries, 2 pass, 1 fail". */
char *report_totals(const Record *record);

/* Unlike the exit status, it holds known defects against the library. */
typedef enum { CONFORMS, VIOLATES, UNDECIDED } Conformance;

Conformance report_conformance(const Record *record);
/* What follows the library's name: "does not conform to MPI 4.0". */
char *report_verdict(const Record *record);

#endif
