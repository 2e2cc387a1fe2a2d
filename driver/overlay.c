#include "overlay.h"

#include "escape.h"
#include "path.h"

#include <ctype.h>
#include <strings.h>

/* regcomp takes time and memory without bound on counted and stacked repetition. */
enum { MAX_PATTERN_BYTES = 1000, MAX_PATTERN_GROWTH = 1000 };

static const char *class_of(char letter)
{
    switch (tolower((unsigned char)letter)) {
    case 'd':
        return "[:digit:]";
    case 's':
        return "[:space:]";
    case 'w':
        return "[:alnum:]_";
    default:
        return NULL;
    }
}

/* Copies a [...] set, which ends the returned text. Null if it cannot be translated. */
static const char *translate_set(const char *in, Text *out)
{
    Text members = {0};
    bool negated = *++in == '^', bracket = false, dash = false;
    const char *first = in += negated;
    for (; *in && (*in != ']' || in == first); in++) {
        bool escaped = *in == '\\' && in[1];
        in += escaped;
        if (escaped && islower((unsigned char)*in) && class_of(*in))
            text_put(&members, class_of(*in));
        else if (escaped && isalnum((unsigned char)*in))
            break;
        else if (*in == ']')
            bracket = true;
        else if (escaped && *in == '^')
            text_put(&members, "[.^.]");
        else if (escaped && *in == '-')
            dash = true;
        else
            text_add(&members, in, 1);
    }
    text_printf(out, "[%s%s%s%s]", negated ? "^" : "", bracket ? "]" : "", text_string(&members),
                dash ? "-" : "");
    text_free(&members);
    return *in == ']' ? in : NULL;
}

static const char *translate_escape(char letter, Text *out)
{
    if (class_of(letter))
        text_printf(out, "[%s%s]", isupper((unsigned char)letter) ? "^" : "", class_of(letter));
    else if (letter == 'b' || (letter && strchr(".[]{}()\\*+?^$|", letter)))
        text_printf(out, "\\%c", letter);
    else if (letter == 't')
        text_put(out, "\t");
    else if (!letter || isalnum((unsigned char)letter))
        return "this escape is not supported";
    else
        text_add(out, &letter, 1);
    return NULL;
}

/* How many times over regcomp copies what the repetition at `in` applies to. */
static long copies(const char *in)
{
    if (*in != '{')
        return *in == '+' && in[-1] == ')' ? 2 : 1;
    char *end;
    long least = strtol(in + 1, &end, 10), most = *end == ',' ? strtol(end + 1, NULL, 10) : 0;
    long count = most > least ? most : least;
    return count < 1 ? 1 : count > MAX_PATTERN_GROWTH ? MAX_PATTERN_GROWTH + 1 : count;
}

/* From Python's syntax to POSIX's. Returns null, or the cause of failure. */
static const char *translate(const char *in, Text *out)
{
    long growth = 1;
    bool after_repeat = false;
    if (strlen(in) > MAX_PATTERN_BYTES)
        return "it is longer than 1000 bytes";
    for (const char *start = in; *in; in++) {
        bool repeat = in > start && strchr("*+?{", *in), was_after_repeat = after_repeat;
        const char *cause = NULL;
        after_repeat = (repeat && *in != '{') || *in == '}';
        if (repeat && (growth *= copies(in)) > MAX_PATTERN_GROWTH)
            return "it repeats too much";
        if (repeat && was_after_repeat) {
            /* A lazy repetition finds the same lines as a greedy one. */
            cause = *in == '?' ? NULL : "it repeats a repetition";
        } else if (*in == '\\') {
            cause = translate_escape(*++in, out);
        } else if (*in == '[') {
            in = translate_set(in, out);
            cause = in ? NULL : "a [set] is not closed, or has an escape that is not supported";
        } else if (starts_with(in, "(?")) {
            text_put(out, "(");
            in += 2;
            cause = *in == ':' ? NULL : "of the (?...) groups only (?:...) is supported";
        } else {
            text_add(out, in, 1);
        }
        if (cause)
            return cause;
    }
    return NULL;
}

static bool compile(TextFile *file, const char *pattern, int flags, regex_t *regex)
{
    Text posix = {0};
    char message[200];
    const char *cause = translate(pattern, &posix);
    int code = cause ? 0 : regcomp(regex, text_string(&posix), REG_EXTENDED | flags);
    if (code != 0) {
        regerror(code, regex, message, sizeof message);
        cause = message;
    }
    text_free(&posix);
    return !cause ||
           problem_error(file->problems, file->place, "regular expression %s: %s", pattern, cause);
}

static bool conditions_hold(TextFile *file, const List *conditions, const char *const *values)
{
    bool hold = true;
    for (size_t i = 0; i < OVERLAY_CONDITIONS; i++) {
        regex_t regex;
        regmatch_t match;
        if (same(conditions->items[i], "*"))
            continue;
        if (!compile(file, conditions->items[i], 0, &regex))
            return false;
        if (regexec(&regex, values[i] ? values[i] : "-", 1, &match, 0) != 0 || match.rm_so != 0)
            hold = false;
        regfree(&regex);
    }
    return hold;
}

/* The slash that closes the expression: the first one before xfail= or skip=. */
static char *pattern_end(char *pattern)
{
    for (char *slash = pattern; (slash = strchr(slash, '/')); slash++) {
        const char *next = slash + 1 + strspn(slash + 1, " \t");
        if (strncasecmp(next, "xfail=", 6) == 0 || strncasecmp(next, "skip=", 5) == 0)
            return slash;
    }
    return NULL;
}

static void read_rule(Overlay *overlay, TextFile *file, char *line, const char *const *values)
{
    List conditions = {0}, action = {0};
    char *pattern = line;
    for (int i = 0; i < OVERLAY_CONDITIONS; i++) {
        pattern += strcspn(pattern, " \t");
        pattern += strspn(pattern, " \t");
    }
    char *end = *pattern == '/' ? pattern_end(pattern + 1) : NULL;
    bool shaped = end && split_words(end + 1, &action) && action.count >= 2 &&
                  (action.count == 2 || *action.items[2] == '#') && strchr(action.items[0], '=')[1];
    OverlayRule rule = {.place = file->place};
    if (!shaped) {
        problem_error(file->problems, file->place,
                      "expected five conditions, /REGEX/, xfail=TICKET or skip=REASON, and the "
                      "path of a list");
    } else {
        *pattern++ = *end = '\0';
        list_split(&conditions, line, " \t");
    }
    if (shaped && compile(file, pattern, REG_NOSUB, &rule.line)) {
        if (conditions_hold(file, &conditions, values)) {
            const char *list = action.items[1];
            rule.list = path_join(".", starts_with(list, "test/mpi/") ? list + 9 : list);
            rule.reason = copy_string(strchr(action.items[0], '=') + 1);
            rule.skips = tolower((unsigned char)*action.items[0]) == 's';
            overlay->rules = grown(overlay->rules, overlay->count, sizeof rule);
            overlay->rules[overlay->count++] = rule;
        } else {
            regfree(&rule.line);
        }
    }
    list_free(&conditions);
    list_free(&action);
}

void overlay_read(Overlay *overlay, TextFile *file, const char *const *configuration)
{
    for (char *line; (line = textfile_line(file));)
        if (textfile_check_encoding(file, line))
            read_rule(overlay, file, line, configuration);
}

/* A rule names its list from the top of the tree, which may be above the start folder. A bare
 * "testlist" must not thereby match every list. */
static bool names_list(const OverlayRule *rule, const char *list, const char *list_path)
{
    if (same(rule->list, list) || same(rule->list, list_path))
        return true;
    size_t size = strlen(rule->list), path_size = strlen(list_path);
    return size > strlen(list) && size < path_size && ends_with(list_path, rule->list) &&
           list_path[path_size - size - 1] == '/';
}

void overlay_apply(Overlay *overlay, const char *list, const char *list_path, const char *line,
                   Entry *entry)
{
    for (size_t i = 0; i < overlay->count; i++) {
        OverlayRule *rule = &overlay->rules[i];
        if (!names_list(rule, list, list_path) || regexec(&rule->line, line, 0, NULL, 0) != 0)
            continue;
        rule->used = true;
        if (rule->skips)
            entry_settle(entry, STATUS_SKIP,
                         format("%s (%s:%d)", rule->reason, rule->place.file, rule->place.line));
        else if (!entry->xfail)
            entry->xfail = copy_string(rule->reason);
    }
}

void overlay_warn_unused(const Overlay *overlay, Problems *problems)
{
    for (size_t i = 0; i < overlay->count; i++)
        if (!overlay->rules[i].used)
            problem_warning(problems, overlay->rules[i].place,
                            "this rule matches nothing in the lists that were read");
}

void overlay_free(Overlay *overlay)
{
    for (size_t i = 0; i < overlay->count; i++) {
        regfree(&overlay->rules[i].line);
        free(overlay->rules[i].list);
        free(overlay->rules[i].reason);
    }
    free(overlay->rules);
    *overlay = (Overlay){0};
}
