/* The statistics of the benchmarks. Expected values come from SciPy 1.10 (binom, mannwhitneyu,
 * wilcoxon), and those with ties from listing every arrangement. */
#include "unit.h"

#include "../../util/bench/plain.h"
#include "rank_tests.h"

TEST(statistics_interval_of_the_median)
{
    static const size_t rows[][2] = {{1, 0},   {2, 0},    {5, 0},      {6, 0},      {8, 0},
                                     {9, 1},   {10, 1},   {11, 1},     {12, 2},     {25, 7},
                                     {50, 17}, {100, 39}, {1000, 468}, {5000, 2430}};
    for (size_t i = 0; i < COUNT(rows); i++)
        assert_int_equal(values_below_interval(rows[i][0]), rows[i][1]);
}

static char *describe_summary(double *values, size_t count)
{
    Summary s = summarize(values, count);
    return format("%g in %g..%g, least %g, tail %g", s.median, s.low, s.high, s.minimum, s.tail);
}

TEST(statistics_summaries)
{
    double hundred[100];
    for (size_t i = 0; i < COUNT(hundred); i++)
        hundred[i] = (double)(i * 37 % 100 + 1);
    expect("one", describe_summary((double[]){7}, 1), "7 in 7..7, least 7, tail 7");
    expect("four", describe_summary((double[]){9, 1, 4, 2}, 4), "3 in 1..9, least 1, tail 9");
    expect("an outlier", describe_summary((double[]){5, 3, 900, 4, 6, 2, 8, 7, 1}, 9),
           "5 in 2..8, least 1, tail 900");
    expect("1 to 100", describe_summary(hundred, 100), "50.5 in 40..61, least 1, tail 95");
}

static void expect_tails(const char *name, Tails got, double above, double below)
{
    char *wanted = format("%.9f %.9f", above, below);
    expect(name, format("%.9f %.9f", got.above, got.below), wanted);
    free(wanted);
}

#define VALUES(...) (double[]){__VA_ARGS__}, COUNT(((double[]){__VA_ARGS__}))

TEST(statistics_rank_sum)
{
    double first[30], second[30];
    for (int i = 0; i < 30; i++) {
        first[i] = i * 7 % 23;
        second[i] = i * 5 % 19 + 4;
    }
    expect_tails("apart", rank_sum_test(VALUES(1, 2, 3), VALUES(4, 5, 6)), 0.05, 1);
    expect_tails("reversed", rank_sum_test(VALUES(4, 5, 6), VALUES(1, 2, 3)), 1, 0.05);
    expect_tails("mixed", rank_sum_test(VALUES(12, 7, 15, 9, 11, 8), VALUES(14, 10, 18, 13, 16)),
                 0.04112554112554113, 0.9740259740259741);
    expect_tails("ties", rank_sum_test(VALUES(1, 2, 2, 3, 5), VALUES(2, 3, 3, 5, 6, 7)), 37.0 / 462,
                 443.0 / 462);
    expect_tails("all alike", rank_sum_test(VALUES(3, 3), VALUES(3, 3, 3)), 1, 1);
    expect_tails("large", rank_sum_test(first, 30, second, 25), 0.25192126534395587,
                 0.7534475985042408);
    expect("least", format("%g", 1 / rank_sum_test(first, 10, second, 10).least), "184756");
}

TEST(statistics_signed_rank)
{
    double many[80];
    for (int i = 0; i < 80; i++)
        many[i] = i * 7 % 23 - 9;
    expect_tails("all above", signed_rank_test(VALUES(1, 2, 3, 4, 5)), 0.03125, 1);
    expect_tails("mixed", signed_rank_test(VALUES(3, -1, 7, 5, -4, 9, 2, 8, -6, 10)), 0.052734375,
                 0.9580078125);
    expect_tails("ties and a zero", signed_rank_test(VALUES(1, -1, 2, 2, 0, -3, 4, 4, 4)),
                 15.0 / 256, 245.0 / 256);
    expect_tails("none", signed_rank_test(many, 0), 1, 1);
    expect_tails("large", signed_rank_test(many, 80), 0.01073681256989094, 0.9894064512201457);
    expect("least", format("%g", 1 / signed_rank_test(many, 10).least), "1024");
}

TEST(statistics_holm)
{
    double p[] = {0.04, 0.001, 0.03, 0.6, 0.01, 0.7};
    adjust_for_many(p, COUNT(p));
    expect("six", format("%g %g %g %g %g %g", p[0], p[1], p[2], p[3], p[4], p[5]),
           "0.12 0.006 0.12 1 0.05 1");
}

TEST(statistics_lists_of_sizes)
{
    static const char *const rows[][2] = {{"8", "8"},
                                          {"0,1K,4M", "0 1024 4194304"},
                                          {"0-8,12-50", "0 1 2 4 8 12 24 48"},
                                          {"256M", "268435456"},
                                          {"257M", "refused"},
                                          {"99999999999999999999", "refused"},
                                          {"", "refused"},
                                          {"8,", "refused"},
                                          {"8,8", "refused"},
                                          {"8,4", "refused"},
                                          {"8-4", "refused"},
                                          {"8-", "refused"},
                                          {"-8", "refused"},
                                          {"1k", "refused"},
                                          {"1.5", "refused"}};
    Sizes sizes;
    Text many = {0};
    for (size_t i = 0; i < COUNT(rows); i++) {
        Text got = {0};
        bool valid = parse_sizes(rows[i][0], &sizes);
        put_if(&got, !valid, "refused");
        for (int k = 0; valid && k < sizes.count; k++)
            put_if(&got, true, "%d", sizes.values[k]);
        expect(rows[i][0], text_take(&got), rows[i][1]);
    }
    for (int count = 1; count <= MOST_SIZES + 1; count++) {
        text_separate(&many, ",");
        text_printf(&many, "%d", count);
        assert_int_equal(parse_sizes(many.data, &sizes), count <= MOST_SIZES);
    }
    text_free(&many);
}

const struct CMUnitTest statistics_tests[] = {cmocka_unit_test(statistics_interval_of_the_median),
                                              cmocka_unit_test(statistics_summaries),
                                              cmocka_unit_test(statistics_rank_sum),
                                              cmocka_unit_test(statistics_signed_rank),
                                              cmocka_unit_test(statistics_holm),
                                              cmocka_unit_test(statistics_lists_of_sizes),
                                              {0}};
