/* The frame of the programs, and the sweep of one setting. */
#include "survey.h"

enum { CUT, ROOT, CONTENT, LENGTH, SPREAD, PLACEMENT, AXES };
enum { MAX_ROOTS = 8 };

void survey_begin(int *argc, char ***argv)
{
    MTest_Init(argc, argv);
    stock_open();
}

int survey_end(void)
{
    stock_close();
    return MTest_Done();
}

bool few_ranks(void)
{
    return MTest_Size() <= 2;
}

MTestRandom function_random(Function function, int purpose)
{
    return MTest_Random(1000 * (uint64_t)purpose + 10 * function.kind + 2 * function.form +
                        function.large);
}

const char *kind_name(Kind kind)
{
    return function_name((Function){.kind = kind});
}

Setting setting_at(Kind kind, int number)
{
    Setting settings[SETTINGS] = {APART};
    int count = 1;
    for (Setting setting = IN_PLACE; setting < SETTINGS; setting++)
        if (has_setting(kind, setting))
            settings[count++] = setting;
    return settings[number % count];
}

Trial *trial_of(Spec spec)
{
    avoid_pitfalls(&spec, NULL);
    return trial_new(&spec);
}

void run(Spec spec)
{
    avoid_pitfalls(&spec, NULL);
    trial_run(&spec);
}

static void run_row(Function function, Setting setting, const int *row, MTestRandom *random)
{
    Spec spec = draw_spec(function, setting, random);
    spec.party = stock(setting == INTER, row[CUT]);
    if (kind_is(function.kind, ROOTED))
        spec.root = MTest_Size() <= MAX_ROOTS ? row[ROOT]
                                              : row[ROOT] * (MTest_Size() - 1) / (MAX_ROOTS - 1);
    spec.spread = row[SPREAD];
    spec.placement = row[PLACEMENT];
    draw_content(&spec, row[CONTENT], random);
    draw_length(&spec, row[LENGTH], random);
    run(spec);
}

/* Every value of every axis, though not every pair. */
static void sweep_values(Function function, Setting setting, const int *sizes, MTestRandom *random)
{
    int row[AXES], rows = sizes[ROOT] > CONTENTS ? sizes[ROOT] : CONTENTS;
    for (int axis = 0; axis < AXES; axis++)
        row[axis] = MTest_RandomInt(random, 0, sizes[axis] - 1);
    while (rows-- > 0) {
        run_row(function, setting, row, random);
        for (int axis = 0; axis < AXES; axis++)
            row[axis] = (row[axis] + 1) % sizes[axis];
    }
}

static void sweep_function(Function function, Setting setting)
{
    Kind kind = function.kind;
    bool two_way = setting == INTER && !kind_is(kind, ROOTED | REDUCES);
    int roots = MTest_Size() < MAX_ROOTS ? MTest_Size() : MAX_ROOTS;
    const int sizes[AXES] = {
        [CUT] = stock_count(setting == INTER),
        [ROOT] = kind_is(kind, ROOTED) ? roots : 1,
        [CONTENT] = CONTENTS,
        [LENGTH] = LENGTHS,
        [SPREAD] = kind_is(kind, VARYING) || two_way ? SPREADS : 1,
        [PLACEMENT] = kind_is(kind, VARYING) && !kind_is(kind, REDUCES) ? PLACEMENTS : 1};
    MTestRandom random = function_random(function, setting);
    if (function.large && !few_ranks()) {
        sweep_values(function, setting, sizes, &random);
        return;
    }
    MTestSweep sweep = MTest_Sweep(MTest_RandomBits(&random), AXES, sizes, NULL, NULL);
    while (MTest_SweepNext(&sweep))
        run_row(function, setting, sweep.row, &random);
}

int survey_setting(Setting setting, int *argc, char ***argv)
{
    survey_begin(argc, argv);
    for (Kind kind = 0; kind < KINDS; kind++)
        for (int number = 0; has_setting(kind, setting) && number < 2 * FORMS; number++) {
            Function function = {kind, number % FORMS, number >= FORMS};
            if (MTest_Case("%s", function_name(function)) && function_needed(function))
                sweep_function(function, setting);
        }
    return survey_end();
}
