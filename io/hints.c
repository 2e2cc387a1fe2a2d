/* The info of a file. A library may ignore any hint, so most checks are of what stays the same. */
#include "hints.h"

#include "files.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* MPI_Info_get is in every edition */

static const char *const first_hints[] = {"cb_buffer_size", "65536", "access_style", "random",
                                          NULL};
static const char *const later_hints[] = {"no_such_hint", "7", NULL};

/* Empty if the key is missing. Valid until the next use. */
static const char *value_of(MPI_Info info, const char *key)
{
    static char value[MPI_MAX_INFO_VAL + 1];
    int found = 0;
    MTEST_CALL(MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &found));
    return found ? value : "";
}

static MPI_Info get_info(const File *file)
{
    MPI_Info info = MPI_INFO_NULL;
    MTEST_CALL(MPI_File_get_info(file->handle, &info));
    if (!MTEST_CHECK(info != MPI_INFO_NULL, "MPI-5.0 14.2.8: a new info object is returned"))
        MTEST_CALL(MPI_Info_create(&info));
    return info;
}

static void check_kept(const File *file, MPI_Info before, const char *rule)
{
    MPI_Info after = get_info(file);
    int keys = 0;
    MTEST_CALL(MPI_Info_get_nkeys(before, &keys));
    for (int i = 0; i < keys; i++) {
        char key[MPI_MAX_INFO_KEY + 1], old[MPI_MAX_INFO_VAL + 1];
        MTEST_CALL(MPI_Info_get_nthkey(before, i, key));
        snprintf(old, sizeof old, "%s", value_of(before, key));
        MTest_Detail("%s", key);
        MTEST_CHECK_STR(value_of(after, key), old, rule);
    }
    free_hints(&after);
}

static void check_update(File *file, bool by_view)
{
    MPI_Info before = get_info(file), later = make_hints(later_hints);
    if (by_view)
        MTEST_CALL(MPI_File_set_view(file->handle, 0, MPI_INT, MPI_INT, "native", later));
    else
        MTEST_CALL(MPI_File_set_info(file->handle, later));
    check_kept(file, before, "MPI-5.0 14.2.8: hints that an update does not name stay as they are");
    free_hints(&later);
    free_hints(&before);
}

static void check_set_info(File *file)
{
    check_update(file, false);
}

static void check_set_view(File *file)
{
    check_update(file, true);
}

static void check_new_object(File *file)
{
    static const char rule[] = "MPI-5.0 14.2.8: a new info object is returned";
    MPI_Info one = get_info(file), two = get_info(file);
    if (!MTEST_CHECK(one != two, rule))
        return;
    MTEST_CALL(MPI_Info_set(one, "cb_buffer_size", "12"));
    check_kept(file, two, rule);
    free_hints(&one);
    free_hints(&two);
}

static void check_file_name(File *file)
{
    MPI_Info wrong = make_hints((const char *const[]){"filename", "another name", NULL});
    MTEST_CALL(MPI_File_set_info(file->handle, wrong));
    MPI_Info info = get_info(file);
    MTEST_CHECK(strcmp(value_of(info, "filename"), "another name") != 0,
                "MPI-5.0 14.2.8: the hint filename is ignored when it is passed in");
    free_hints(&info);
    free_hints(&wrong);
}

/* The library may have taken the hint, kept its default, or rounded. */
static void advise_on_values(File *file)
{
    MPI_Info info = get_info(file);
    const char *value = value_of(info, first_hints[0]);
    if (*value && strcmp(value, first_hints[1]) != 0)
        MTEST_ADVISE("MPI-5.0 14.2.8: a hint that is not ignored is returned",
                     "%s was given as %s, and is %s", first_hints[0], first_hints[1], value);
    free_hints(&info);
}

void check_hints(void)
{
    static const struct {
        const char *name;
        void (*check)(File *file);
    } cases[] = {{"a new object", check_new_object},
                 {"kept by set_info", check_set_info},
                 {"kept by set_view", check_set_view},
                 {"filename", check_file_name},
                 {"values", advise_on_values}};
    for (size_t i = 0; i < MTEST_COUNT(cases); i++)
        if (MTest_Case("hints: %s", cases[i].name)) {
            File file = unused_name(MPI_COMM_WORLD);
            open_file(&file, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                      first_hints);
            cases[i].check(&file);
            close_file(&file);
        }
}
