/* Random race-free RMA programs, with all calls under all kinds of synchronization, leave the
 * results and the memory that a sequential model predicts. */
#include "script.h"

int main(int argc, char **argv)
{
    static const Style styles[] = {
        {"fence", .mode = MODE_FENCE},
        {"post", .mode = MODE_POST},
        {"shared locks", .mode = MODE_SHARED_LOCKS},
        {"one lock", .mode = MODE_ONE_LOCK},
        {"lock_all", .mode = MODE_LOCK_ALL},
        {"mixed", .mode = MODES},
        {"several windows, mixed", MODES, .several_windows = true},
        {"several windows, post", MODE_POST, .several_windows = true},
        {"several windows, lock_all", MODE_LOCK_ALL, .several_windows = true},
    };
    MTest_Init(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(styles); i++)
        run_drawn_programs(&styles[i]);
    return MTest_Done();
}
