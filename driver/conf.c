#include "conf.h"

#include <ctype.h>

static char *lower_copy(char *text)
{
    char *lower = copy_string(trim(text));
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

void conf_read(Conf *conf, TextFile *file)
{
    Section *section = NULL;
    for (char *line; (line = textfile_line(file));) {
        char *equals = strchr(line, '=');
        if (!textfile_check_encoding(file, line))
            continue;
        if (*line == '[' && ends_with(line, "]")) {
            line[strlen(line) - 1] = '\0';
            conf->sections = grown(conf->sections, conf->count, sizeof *section);
            section = &conf->sections[conf->count++];
            *section = (Section){.name = lower_copy(line + 1), .place = file->place};
        } else if (!equals) {
            problem_error(file->problems, file->place, "expected [section] or key = value");
        } else if (!section) {
            problem_error(file->problems, file->place, "a [section] line must come first");
        } else {
            *equals = '\0';
            section->settings = grown(section->settings, section->count, sizeof(Setting));
            section->settings[section->count++] =
                (Setting){lower_copy(line), copy_string(trim(equals + 1)), file->place};
        }
    }
}

void conf_free(Conf *conf)
{
    for (size_t i = 0; i < conf->count; i++) {
        Section *section = &conf->sections[i];
        for (size_t j = 0; j < section->count; j++) {
            free(section->settings[j].key);
            free(section->settings[j].value);
        }
        free(section->settings);
        free(section->name);
    }
    free(conf->sections);
    *conf = (Conf){0};
}

const char *section_value(const Section *section, const char *key, const char *fallback)
{
    for (size_t i = section->count; i-- > 0;)
        if (same(section->settings[i].key, key))
            return section->settings[i].value;
    return fallback;
}

void section_values(const Section *section, const char *key, List *values)
{
    for (size_t i = 0; i < section->count; i++)
        if (same(section->settings[i].key, key))
            list_add(values, section->settings[i].value);
}
