#include "settings.h"

#include "escape.h"

#include <ctype.h>

enum { MAX_SWEPT_ENTRIES = 1000000 };

static bool is_variable_name(const char *name, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (!isalnum((unsigned char)name[i]) && name[i] != '_')
            return false;
    return size > 0;
}

/* "A=x,y\,z" gives "A=x" and "A=y,z". */
static bool split_values(const char *option, List *choices)
{
    size_t name_size = strcspn(option, "=");
    if (!option[name_size] || !is_variable_name(option, name_size))
        return complain("--env %s: expected NAME=VALUE or NAME=A,B,C", option);
    for (const char *c = option + name_size; *c;) {
        Text choice = {0};
        text_add(&choice, option, name_size + 1);
        for (c++; *c && *c != ','; c++) {
            c += c[0] == '\\' && c[1] == ',';
            text_add(&choice, c, 1);
        }
        bool again = list_has(choices, choice.data);
        list_take(choices, text_take(&choice));
        if (again)
            return complain("--env %s: a value is given twice", option);
    }
    return true;
}

static char *copy_or_null(const char *text)
{
    return text ? copy_string(text) : NULL;
}

static List copy_list(const List *list)
{
    List copy = {0};
    list_extend(&copy, list);
    return copy;
}

static Entry entry_with(const Entry *entry, const char *choice, bool is_placement)
{
    Entry copy = *entry;
    Text word = {0};
    put_shell_word(&word, choice);
    char *shown = printable(word.data);
    copy.name = copy_string(entry->name);
    copy.id = format("%s%s%s", entry->id, entry->setting ? " " : SETTING_MARK, shown);
    copy.setting = entry->setting ? format("%s %s", entry->setting, shown) : copy_string(shown);
    copy.xfail = copy_or_null(entry->xfail);
    copy.lock = copy_or_null(entry->lock);
    copy.reason = copy_or_null(entry->reason);
    copy.args = copy_list(&entry->args);
    copy.launcher_args = copy_list(&entry->launcher_args);
    copy.gpus = copy_list(&entry->gpus);
    /* In front, so that what the test itself needs wins. */
    copy.env = (List){0};
    if (is_placement)
        placement_from_name(choice, &copy.placement);
    else
        list_add(&copy.env, choice);
    list_extend(&copy.env, &entry->env);
    free(shown);
    text_free(&word);
    return copy;
}

static bool multiply(Suite *suite, const List *choices, bool are_placements)
{
    if (suite->count * choices->count > MAX_SWEPT_ENTRIES)
        return complain("the sweep has more than %d entries", MAX_SWEPT_ENTRIES);
    Entry *entries = zeroed(suite->count * choices->count, sizeof *entries), *next = entries;
    for (size_t i = 0; i < suite->count; i++) {
        for (size_t j = 0; j < choices->count; j++)
            *next++ = entry_with(&suite->entries[i], choices->items[j], are_placements);
        entry_free(&suite->entries[i]);
    }
    free(suite->entries);
    suite->entries = entries;
    suite->count *= choices->count;
    return true;
}

static bool is_given_earlier(const List *options, size_t number)
{
    const char *option = options->items[number];
    for (size_t i = 0; i < number; i++)
        if (strncmp(options->items[i], option, strcspn(option, "=") + 1) == 0)
            return true;
    return false;
}

static bool apply_placements(Suite *suite, const List *names)
{
    Placement placement = PLACE_BLOCKS;
    if (names->count == 1 && same(names->items[0], "launcher"))
        return true;
    for (size_t i = 0; i < names->count; i++)
        if (!placement_from_name(names->items[i], &placement) ||
            list_has(&(List){names->items, i}, names->items[i]))
            return complain("--placement %s: expected launcher, or each of blocks, one-node and "
                            "per-node at most once",
                            names->items[i]);
    for (size_t i = 0; i < suite->count; i++)
        suite->entries[i].placement = placement;
    return names->count < 2 || multiply(suite, names, true);
}

bool settings_apply(Setup *setup)
{
    const List *options = &setup->options.settings;
    bool valid = true;
    for (size_t i = 0; i < options->count && valid; i++) {
        List choices = {0};
        valid = split_values(options->items[i], &choices);
        if (valid && is_given_earlier(options, i))
            valid = complain("--env %s: that variable is given twice", options->items[i]);
        if (valid && choices.count == 1)
            list_extend(&setup->fixed_env, &choices);
        else if (valid)
            valid = multiply(&setup->suite, &choices, false);
        list_free(&choices);
    }
    return valid && apply_placements(&setup->suite, &setup->options.placements);
}
