#include "merge.h"

#include "attempt.h"
#include "conclude.h"
#include "path.h"
#include "report.h"

#include <dirent.h>
#include <sys/stat.h>

enum { MAX_ENTRIES = 1000000, MOST_GAPS_NAMED = 10 };

/* Records are opened one at a time, since there may be more of them than descriptors. */
typedef struct {
    json_t *header;          /* of a shard that has results, if any has */
    const char *header_path; /* where that is from */
    bool has_results;
    json_t *ids;   /* by position; null for a gap */
    List numbered; /* by shard; the path of its record, or "" */
} Merged;

static const json_t *shard_of(const json_t *header)
{
    return json_object_get(header, "shard");
}

static bool is_shard(const Record *record)
{
    const json_t *shard = shard_of(record->header),
                 *positions = json_object_get(shard, "positions");
    long long total = get_whole(shard, "total"), count = get_whole(shard, "count");
    bool valid = get_whole(shard, "number") >= 1 && get_whole(shard, "number") <= count &&
                 count <= MAX_RANKS && total >= 0 && total <= MAX_ENTRIES &&
                 json_array_size(positions) == record->count;
    for (size_t i = 0; i < record->count && valid; i++) {
        json_int_t position = json_integer_value(json_array_get(positions, i));
        valid = position >= 0 && position < total && json_is_string(json_array_get(record->ids, i));
    }
    return valid;
}

/* A shard that never started knows no library yet. */
static bool agrees(const Merged *merged, const Record *record, const char *path, bool has_results)
{
    static const char *const of_the_split[] = {"count", "total", "digest"};
    static const char *const of_the_run[] = {"seed", "only_case", "settings", "mpitest"};
    for (size_t i = 0; i < COUNT(of_the_split); i++)
        if (!same_member(shard_of(merged->header), shard_of(record->header), of_the_split[i]))
            return complain("%s and %s are shards of different runs: their entries, process counts "
                            "or numbers of shards differ",
                            merged->header_path, path);
    if (!has_results || !merged->has_results)
        return true;
    if (!same_member(merged->header, record->header, "library")) {
        char *one = report_library(merged->header), *other = report_library(record->header);
        complain("%s and %s tested different libraries or editions: %s and %s", merged->header_path,
                 path, one, other);
        free(one);
        free(other);
        return false;
    }
    for (size_t i = 0; i < COUNT(of_the_run); i++)
        if (!same_member(merged->header, record->header, of_the_run[i]))
            return complain("%s and %s differ in %s", merged->header_path, path, of_the_run[i]);
    return true;
}

static bool take_in(Merged *merged, const Record *record, const char *path)
{
    const json_t *shard = shard_of(record->header);
    bool has_results = record->totals[STATUS_NOT_RUN] < record->count;
    if (!is_shard(record))
        return complain("%s:1: this is not the record of a run with --shard", path);
    if (merged->header && !agrees(merged, record, path, has_results))
        return false;
    if (!merged->header || (has_results && !merged->has_results)) {
        json_decref(merged->header);
        merged->header = json_incref(record->header);
        merged->header_path = path;
        merged->has_results = has_results;
    }
    while (json_array_size(merged->ids) < (size_t)get_whole(shard, "total"))
        json_array_append_new(merged->ids, json_null());
    while (merged->numbered.count < (size_t)get_whole(shard, "count"))
        list_add(&merged->numbered, "");

    char **holder = &merged->numbered.items[get_whole(shard, "number") - 1];
    if (**holder)
        return complain("%s and %s overlap: both are shard %lld", *holder, path,
                        get_whole(shard, "number"));
    free(*holder);
    *holder = copy_string(path);
    for (size_t i = 0; i < record->count; i++) {
        size_t at =
            (size_t)json_integer_value(json_array_get(json_object_get(shard, "positions"), i));
        if (!json_is_null(json_array_get(merged->ids, at)))
            return complain("%s overlaps another shard; were all given the same --times?", path);
        json_array_set(merged->ids, at, json_array_get(record->ids, i));
    }
    return true;
}

static bool has_no_gap(const Merged *merged)
{
    Text missing = {0};
    size_t gaps = 0, i;
    json_t *id;
    for (i = 0; i < merged->numbered.count; i++) {
        if (!*merged->numbered.items[i] && gaps++ < MOST_GAPS_NAMED) {
            text_separate(&missing, ", ");
            text_printf(&missing, "%zu", i + 1);
        }
    }
    if (gaps > 0)
        complain("of %zu shards, %zu are missing: %s%s", merged->numbered.count, gaps, missing.data,
                 gaps > MOST_GAPS_NAMED ? " and more" : "");
    text_free(&missing);
    json_array_foreach (merged->ids, i, id)
        if (gaps == 0 && json_is_null(id))
            return complain("an entry is in no shard; were all given the same --times?");
    return gaps == 0;
}

static json_t *whole_header(const Merged *merged)
{
    json_t *header = json_deep_copy(merged->header);
    List options = {0}, dropped = {0}, kept = {0};
    get_list(header, "options", &options);
    list_split(&dropped, "shard times record resume", " ");
    options_filter(&options, &dropped, &kept);
    json_object_set_new(header, "options", json_list(&kept));
    json_object_del(header, "shard");
    set_whole(header, "shards", (long long)merged->numbered.count);
    json_object_set(header, "selected", merged->ids);
    list_free(&options);
    list_free(&dropped);
    list_free(&kept);
    return header;
}

static bool copy_results(Recorder *recorder, const char *path)
{
    Record record;
    bool copied = open_record(&record, path);
    for (size_t i = 0; i < record.count && copied; i++) {
        json_t *result = record_result(&record, i);
        if (!record.offsets[i])
            result_set(
                result, STATUS_NOT_RUN,
                format("shard %lld did not finish", get_whole(shard_of(record.header), "number")));
        copied = recorder_add(recorder, result);
        json_decref(result);
    }
    record_close(&record);
    return copied;
}

static bool write_merged(const Merged *merged, const char *target)
{
    Recorder recorder;
    json_t *header = whole_header(merged);
    bool written = recorder_claim(&recorder, target, false) &&
                   recorder_begin(&recorder, header, &(Record){0}, NULL);
    for (size_t i = 0; i < merged->numbered.count && written; i++)
        written = copy_results(&recorder, merged->numbered.items[i]);
    written = written && recorder_sync(&recorder);
    recorder_close(&recorder);
    json_decref(header);
    return written;
}

static void add_records(List *records, const char *path)
{
    struct dirent **names;
    int count = is_folder(path) ? scandir(path, &names, NULL, alphasort) : -1;
    if (count < 0) {
        list_add(records, path);
        return;
    }
    for (int i = 0; i < count; i++) {
        if (starts_with(names[i]->d_name, "shard-") && ends_with(names[i]->d_name, ".jsonl"))
            list_take(records, path_join(path, names[i]->d_name));
        free(names[i]);
    }
    free(names);
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool merge_records(const List *paths, const char *target)
{
    Merged merged = {.ids = json_array()};
    List records = {0};
    for (size_t i = 0; i < paths->count; i++)
        add_records(&records, paths->items[i]);
    bool whole = records.count > 0 || complain("merge needs the records of the shards");
    for (size_t i = 0; i < records.count && whole; i++) {
        Record record;
        whole =
            open_record(&record, records.items[i]) && take_in(&merged, &record, records.items[i]);
        if (whole && is_same_file(records.items[i], target))
            whole = complain("%s is one of the shards; name another file with -o", target);
        record_close(&record);
    }
    whole = whole && has_no_gap(&merged) && write_merged(&merged, target);
    json_decref(merged.header);
    json_decref(merged.ids);
    list_free(&merged.numbered);
    list_free(&records);
    return whole;
}

int merge_main(Setup *setup, int argc, char **argv)
{
    const Options *options = &setup->options;
    const char *target = options->target   ? options->target
                         : options->record ? options->record
                                           : DEFAULT_RECORD;
    (void)argc, (void)argv;
    return merge_records(&options->patterns, target) ? conclude_run(options, target, 0)
                                                     : EXIT_SETUP;
}
