#include "record.h"

#include "attempt.h"
#include "path.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SHARING_DRIVERS = 1000 };

/* Flushing after every entry would cost more than a short test does. */
static const double sync_delay = 0.1;

/* Null at the end of the file. A line that is torn or no object gives JSON's null. */
static json_t *read_line(FILE *file)
{
    char *line = NULL;
    size_t capacity = 0;
    ssize_t size = getline(&line, &capacity, file);
    json_t *value = size > 0 ? json_loadb(line, (size_t)size, 0, NULL) : NULL;
    free(line);
    if (json_is_object(value) || size <= 0)
        return value;
    json_decref(value);
    return json_null();
}

static void index_results(Record *record)
{
    struct {
        Status status;
        bool known;
    } *latest = zeroed(record->count, sizeof *latest);
    Status status;
    size_t line_number = 1;
    off_t offset = ftello(record->file);
    for (json_t *line; (line = read_line(record->file)); offset = ftello(record->file)) {
        json_t *number = json_object_get(record->numbers, get_text(line, "id"));
        line_number++;
        if (number && status_from_name(get_text(line, "status"), &status)) {
            json_int_t i = json_integer_value(number);
            record->offsets[i] = offset;
            latest[i].status = status;
            latest[i].known =
                status == STATUS_KNOWN || json_array_size(json_object_get(line, "known")) > 0;
        } else if (record->damaged_lines++ == 0) {
            record->first_damaged_line = line_number;
        }
        json_decref(line);
    }
    for (size_t i = 0; i < record->count; i++) {
        record->totals[record->offsets[i] ? latest[i].status : STATUS_NOT_RUN]++;
        record->unfinished += !record->offsets[i];
        record->with_known += latest[i].known;
    }
    free(latest);
}

static bool begins_like_a_record(FILE *file)
{
    static const char opening[] = "{\"format\":";
    char start[sizeof opening] = "";
    return fseeko(file, 0, SEEK_SET) == 0 && fgets(start, sizeof start, file) &&
           starts_with(opening, start);
}

static char *header_trouble(const Record *record, const char *path)
{
    long long version = get_whole(record->header, "format");
    if (ferror(record->file))
        return format("%s: %s", path, strerror(errno));
    if (!record->header)
        return format("%s: the file is empty, so it is no run record", path);
    if (version > RECORD_FORMAT)
        return format("%s:1: format %lld needs a newer runtests; this one reads format %d", path,
                      version, RECORD_FORMAT);
    if (json_is_null(record->header) && feof(record->file) && begins_like_a_record(record->file))
        return format("%s:1: the record is cut short within its header", path);
    if (version < 1 || !json_is_array(record->ids))
        return format("%s:1: this is not the header of a run record", path);
    if (ftello(record->file) < 0)
        return format("%s: a record is read more than once, so it must be a file", path);
    return NULL;
}

char *record_open(Record *record, const char *path)
{
    *record = (Record){.file = fopen(path, "r")};
    if (!record->file)
        return format("%s: %s", path, strerror(errno));
    record->header = read_line(record->file);
    record->ids = json_object_get(record->header, "selected");
    char *trouble = header_trouble(record, path);
    if (trouble) {
        record_close(record);
        return trouble;
    }

    record->count = json_array_size(record->ids);
    record->offsets = zeroed(record->count, sizeof *record->offsets);
    record->numbers = json_object();
    for (size_t i = 0; i < record->count; i++)
        json_object_set_new(record->numbers, json_string_value(json_array_get(record->ids, i)),
                            json_integer((json_int_t)i));
    index_results(record);
    return NULL;
}

static json_t *read_result(const Record *record, size_t number)
{
    off_t offset = record->offsets[number];
    if (!offset || (ftello(record->file) != offset && fseeko(record->file, offset, SEEK_SET) != 0))
        return NULL;
    return read_line(record->file);
}

json_t *record_result(const Record *record, size_t number)
{
    json_t *result = read_result(record, number);
    if (result)
        return result;
    const char *id = json_string_value(json_array_get(record->ids, number));
    List words = {0};
    long long np;
    list_split(&words, id ? id : "", " ");
    char *folder = path_parent(words.count ? words.items[0] : ".");
    result = json_object();
    set_text(result, "id", id);
    set_text(result, "folder", folder);
    set_text(result, "name", words.count ? path_leaf(words.items[0]) : "");
    if (words.count > 1 && parse_whole(words.items[1], 1, MAX_RANKS, &np))
        set_whole(result, "np", np);
    result_set(result, STATUS_NOT_RUN, copy_string("the run had not finished this entry"));
    free(folder);
    list_free(&words);
    return result;
}

json_t *record_find(const Record *record, const char *id)
{
    json_t *number = json_object_get(record->numbers, id);
    return number ? read_result(record, (size_t)json_integer_value(number)) : NULL;
}

void record_close(Record *record)
{
    if (record->file)
        fclose(record->file);
    json_decref(record->header);
    json_decref(record->numbers);
    free(record->offsets);
    *record = (Record){0};
}

static bool fail(Recorder *recorder)
{
    if (!recorder->broken)
        complain("cannot write the record %s: %s", recorder->path, strerror(errno));
    recorder->broken = true;
    recorder->sync_due = INFINITY;
    return false;
}

/* A file system without locks cannot keep drivers apart, but is no reason not to run. */
static bool lock(int fd)
{
    return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* The holder replaces the file when it begins, so a lock counts only if the name still leads to
 * the file that was locked. Leaves `fd` negative if another driver has it. */
static bool try_claim(Recorder *recorder)
{
    struct stat held, named;
    for (;;) {
        recorder->fd = open(recorder->path, O_RDWR | O_CREAT, 0666);
        if (recorder->fd < 0 || fstat(recorder->fd, &held) != 0)
            return fail(recorder);
        if (!S_ISREG(held.st_mode))
            return complain("cannot write the record %s: it is no regular file", recorder->path);
        bool locked = lock(recorder->fd);
        if (locked && stat(recorder->path, &named) == 0 && named.st_ino == held.st_ino)
            return true;
        close(recorder->fd);
        recorder->fd = -1;
        if (!locked)
            return true;
    }
}

bool recorder_claim(Recorder *recorder, const char *path, bool may_rename)
{
    *recorder = (Recorder){.path = copy_string(path), .fd = -1, .sync_due = INFINITY};
    for (int number = 2; try_claim(recorder); number++) {
        if (recorder->fd >= 0)
            return true;
        if (!may_rename || number > MAX_SHARING_DRIVERS)
            return complain("another runtests is writing %s; choose another with -record=FILE",
                            path);
        free(recorder->path);
        recorder->path = format("summary.%d.jsonl", number);
    }
    return false;
}

static bool write_line(int fd, const json_t *value)
{
    char *line = json_dumps(value, JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(12));
    size_t size = line ? strlen(line) : 0;
    if (line)
        line[size] = '\n';
    bool written = line && write_all(fd, line, size + 1);
    free(line);
    return written;
}

static void sync_folder_of(const char *path)
{
    char *folder = path_parent(path);
    int fd = open(folder, O_RDONLY);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
    free(folder);
}

bool recorder_begin(Recorder *recorder, const json_t *header, const Record *earlier,
                    const bool *keep)
{
    char *target = realpath(recorder->path, NULL);
    if (!target)
        return fail(recorder);
    char *fresh = format("%s.new", target);
    int fd = open(fresh, O_RDWR | O_CREAT | O_TRUNC | O_APPEND, 0666);
    bool written = fd >= 0 && lock(fd) && write_line(fd, header);
    for (size_t i = 0; i < earlier->count && written; i++) {
        json_t *result = keep[i] ? read_result(earlier, i) : NULL;
        written = !result || write_line(fd, result);
        json_decref(result);
    }
    if (written && fsync(fd) == 0 && rename(fresh, target) == 0) {
        sync_folder_of(target);
        close(recorder->fd);
        recorder->fd = fd;
    } else {
        fail(recorder);
        unlink(fresh);
        if (fd >= 0)
            close(fd);
    }
    free(fresh);
    free(target);
    return !recorder->broken;
}

bool recorder_add(Recorder *recorder, const json_t *result)
{
    if (recorder->broken || !write_line(recorder->fd, result))
        return fail(recorder);
    recorder->sync_due = fmin(recorder->sync_due, now() + sync_delay);
    return true;
}

bool recorder_sync(Recorder *recorder)
{
    recorder->sync_due = INFINITY;
    return (!recorder->broken && fsync(recorder->fd) == 0) || fail(recorder);
}

void recorder_close(Recorder *recorder)
{
    struct stat status;
    if (recorder->fd >= 0) {
        /* A claim that led to no run leaves no empty file behind. */
        if (fstat(recorder->fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0)
            unlink(recorder->path);
        close(recorder->fd);
    }
    free(recorder->path);
    *recorder = (Recorder){.fd = -1};
}
