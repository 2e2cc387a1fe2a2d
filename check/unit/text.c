/* Words, printable text, paths and the lines of a text file. */
#include "unit.h"

#include "escape.h"
#include "json.h"
#include "path.h"

static char *describe_words(const char *line)
{
    List words = {0};
    Text got = {0};
    put_if(&got, !split_words(line, &words), "open");
    put_each(&got, "", &words);
    list_free(&words);
    return text_take(&got);
}

TEST(escape_splits_like_a_shell)
{
    static const char *const rows[][2] = {
        {" \t", ""},
        {" a\tb\nc ", "<a> <b> <c>"},
        {"a\"b c\"d '' \"\"", "<ab cd> <> <>"},
        {"a\\ b \\' c\\", "<a b> <'> <c\\>"},
        {"'a\\' \"\\\" \\n \\$ '\"", "<a\\> <\" \\n $ '>"},
        {"$HOME * `x`;", "<$HOME> <*> <`x`;>"},
        {"a 'b", "open <a> <b>"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        expect(rows[i][0], describe_words(rows[i][0]), rows[i][1]);
}

TEST(escape_split_undoes_quoting)
{
    static const char *const pieces[] = {"a",  "=", " ", "\t", "\n", "'",   "\"",
                                         "\\", "$", "`", "#",  "*",  "\xFF"};
    for (int round = 0; round < 5000; round++) {
        Text line = {0}, word = {0}, wanted = {0};
        for (int i = 0; i < 3; i++) {
            text_clear(&word);
            put_random(&word, pieces, COUNT(pieces), 5);
            put_if(&wanted, true, "<%s>", text_string(&word));
            text_put(&line, " ");
            size_t start = line.size;
            put_shell_word(&line, text_string(&word));
            /* split_words expands nothing, but a shell would. */
            assert_true(line.data[start] == '\'' || !strpbrk(line.data + start, "$`#*"));
        }
        expect(line.data, describe_words(line.data), wanted.data);
        text_free(&line);
        text_free(&word);
        text_free(&wanted);
    }
}

TEST(escape_shows_what_is_not_text)
{
    static const char *const rows[][2] = {
        {"a\tb\n\u00E9\u20AC\uFFFD\U0010FFFF", "a\tb\n\u00E9\u20AC\uFFFD\U0010FFFF"},
        {"a\r\nb\rc\r", "a\nb\\x0dc\\x0d"},
        {"\x1B[m\x7F\xC2\x9B", "\\x1b[m\\x7f\\xc2\\x9b"},
        {"\xC0\xAF \xE0\x80\xAF", "\\xc0\\xaf \\xe0\\x80\\xaf"},
        {"\xED\xA0\x80 \xF4\x90\x80\x80", "\\xed\\xa0\\x80 \\xf4\\x90\\x80\\x80"},
        {"\xEF\xBF\xBE \xE2\x82", "\\xef\\xbf\\xbe \\xe2\\x82"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        expect(rows[i][0], printable(rows[i][0]), rows[i][1]);
}

/* Jansson is the independent judge of UTF-8. */
TEST(escape_always_gives_xml_characters)
{
    static const char edges[] = "\0\t\n\r\x1F a\x7F\x80\x8F\x90\x9F\xA0\xBD\xBE\xBF\xC1\xC2\xDF"
                                "\xE0\xED\xEF\xF0\xF4\xF5\xFF";
    for (int round = 0; round < 100000; round++) {
        char bytes[6];
        Text text = {0};
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = edges[random_below(sizeof edges - 1)];
        put_printable(&text, bytes, sizeof bytes);
        json_t *string = json_stringn(text.data, text.size);
        assert_non_null(string);
        for (size_t i = 0; i < text.size; i++)
            assert_true((unsigned char)text.data[i] >= ' ' || text.data[i] == '\t' ||
                        text.data[i] == '\n');
        assert_false(strstr(text.data, "\xEF\xBF\xBE") || strstr(text.data, "\xEF\xBF\xBF"));
        json_decref(string);
        text_free(&text);
    }
}

TEST(escape_writes_markup_and_indents)
{
    char *written;
    size_t size;
    FILE *file = open_memstream(&written, &size);
    write_markup(file, "<a b=\"&\">]]>");
    write_indented(file, "# ", "one\n\ntwo");
    fclose(file);
    expect("markup", written, "&lt;a b=&quot;&amp;&quot;&gt;]]&gt;# one\n# \n# two\n");
}

TEST(path_arithmetic)
{
    /* Two paths; then their join, its parent and leaf, and where it lies below the first. */
    static const char *const rows[][3] = {
        {"a", "b/c", "a/b/c a/b c b/c"},
        {"/a", ".//b/./", "/a/b /a b b"},
        {"/a", ".", "/a / a ."},
        {"/a", "/ab", "/ab / ab elsewhere"},
        {".", "", ". . . ."},
        {".", "a", "a . a elsewhere"},
        {"a", "../b", "a/../b a/.. b ../b"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        char *path = path_join(rows[i][0], rows[i][1]), *parent = path_parent(path);
        const char *below = path_below(rows[i][0], path);
        expect(path,
               format("%s %s %s %s", path, parent, path_leaf(path), below ? below : "elsewhere"),
               rows[i][2]);
        free(parent);
        free(path);
    }
}

static char *describe_lines(const char *bytes, size_t size)
{
    Problems problems = {0};
    Text got = {0};
    TextFile file;
    write_bytes("file", bytes, size);
    if (textfile_open(&file, "file", &problems)) {
        for (char *line; (line = textfile_line(&file));)
            if (textfile_check_encoding(&file, line))
                put_if(&got, true, "%d<%s>", file.place.line, line);
        textfile_close(&file);
    }
    put_problems(&got, &problems);
    return text_take(&got);
}

TEST(textfile_numbers_and_cleans_lines)
{
    static const struct {
        const char *bytes;
        size_t size;
        const char *wanted;
    } rows[] = {
        {BYTES(""), ""},
        {BYTES("a\n\n # b\r\nc\rd"), "1<a> 4<c> 5<d>"},
        {BYTES("\uFEFF# a\n\u00A0b\u200Bc\u3000d \x1A"), "2<bc d>"},
        {BYTES("# caf\xE9\ncaf\xE9\nb"), "3<b> error@2"},
        {BYTES("a\nb\0c"), "error@2"},
        {BYTES("a\0\n\0"), "error@1"},
        {BYTES("\xFF\xFEx\0\n\0y"), "error@2"},
        {BYTES("\xFF\xFE\0\0x\0\0\0"), "1<x>"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        expect(rows[i].bytes, describe_lines(rows[i].bytes, rows[i].size), rows[i].wanted);

    char *long_line = format("a\n%0*d\nb", MAX_LINE_BYTES + 1, 0);
    expect("a long line", describe_lines(long_line, strlen(long_line)), "1<a> 3<b> error@2");
    free(long_line);
}

const struct CMUnitTest text_tests[] = {cmocka_unit_test(escape_splits_like_a_shell),
                                        cmocka_unit_test(escape_split_undoes_quoting),
                                        cmocka_unit_test(escape_shows_what_is_not_text),
                                        cmocka_unit_test(escape_always_gives_xml_characters),
                                        cmocka_unit_test(escape_writes_markup_and_indents),
                                        cmocka_unit_test(path_arithmetic),
                                        cmocka_unit_test(textfile_numbers_and_cleans_lines),
                                        {0}};
