/* The run record: a header line, then one line of JSON per entry. docs/formats.md describes it. */
#ifndef RECORD_H
#define RECORD_H

#include "json.h"
#include "model.h"

#include <sys/types.h>

enum { RECORD_FORMAT = 1 };

/* A record being read. Only where each result lies is kept in memory. */
typedef struct {
    FILE *file;
    json_t *header, *ids, *numbers;
    off_t *offsets; /* by number in the header's selection; 0 if it has no line */
    size_t count, damaged_lines, first_damaged_line;
    size_t unfinished; /* entries without a line */
    size_t with_known; /* entries that showed a known defect, whatever their status */
    size_t totals[STATUS_COUNT];
} Record;

/* Returns null, or what is wrong with the file. The caller frees that. */
char *record_open(Record *record, const char *path);
/* The result of the entry with this number; one without a line was not run. */
json_t *record_result(const Record *record, size_t number);
/* Null if the entry has no line. */
json_t *record_find(const Record *record, const char *id);
void record_close(Record *record);

/* A record being written. */
typedef struct {
    char *path;
    int fd;
    bool broken;
    double sync_due; /* when to flush to the disk, or infinity */
} Recorder;

/* Takes hold of the file without changing it. Where the default name is in use by another driver,
 * it takes summary.2.jsonl and so on. These functions print their errors. */
bool recorder_claim(Recorder *recorder, const char *path, bool may_rename);
/* Replaces the file by one with this header and these finished results, all at once. */
bool recorder_begin(Recorder *recorder, const json_t *header, const Record *earlier,
                    const bool *keep);
bool recorder_add(Recorder *recorder, const json_t *result);
bool recorder_sync(Recorder *recorder);
void recorder_close(Recorder *recorder);

#endif
