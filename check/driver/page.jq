# The records that page.bats shows: jq -nc -f page.jq --arg run old|new
def entry($id; $status): ($id | capture("(?<folder>.*)/(?<name>[^ ]*)")) +
    {$id, np: 2, $status, reason: "No Errors", seconds: 0.25, command: "mpiexec -n 2 ./\($id)"};
def fared($status; $held; $cases): {$status, $held, $cases};
"MPI-5.0 3.5: messages do not overtake" as $order
| "MPI-3.1 11.3.1: a put copies the data" as $put
| ($run == "old") as $old
| [
    entry("pt2pt/order 2"; "pass") + {cases: 2, rules: [$order, "MPI-5.0 3.4, 3.6: modes"],
        by_case: [fared("pass"; [0]; ["small"]), fared("pass"; [0, 1]; ["large"])]},
    entry("rma/put 2 A=1"; "pass") + {cases: 2, rules: [$order, $put], setting: "A=1",
        by_case: [fared("pass"; [0, 1]; ["fence", "lock"])]}
    + if $old then {status: "fail", reason: "[lock] wrong byte", runs: 4, failed_runs: 4,
        failed_cases: ["lock"], output: "what the test printed\n Found 1 errors\n",
        by_case: [fared("pass"; [0, 1]; ["fence"]), fared("fail"; [0]; ["lock"]) + {broken: [1]}],
        checks: [{case: "lock", rank: 1, file: "put.c", line: 7, rule: $put,
            text: "byte 3: expected 0x2a, got 0x29"}]} else {} end,
    entry("coll/scan 2"; "pass") + {cases: 3, rules: ["MPI-5.0 6.11.1: prefixes"],
        by_case: [fared("pass"; [0]; ["first", "stuck", "after"])]}
    + if $old then {status: "timeout", reason: "[stuck] no end after 9 s", failed_cases: ["stuck"],
        hang: "rank 0: #0 MPI_Scan\n",
        by_case: [fared("pass"; [0]; ["first"]), fared("timeout"; [0]; ["stuck"])]} else {} end,
    entry("group/ranks 2"; "known") + {reason: "It forgets a rank.", cases: 1,
        by_case: [fared("crash"; []; ["empty"])],
        known: [{case: "empty", outcome: "crash", rule: "MPI-5.0 7.3.1: ranks translate",
            what: "It forgets a rank.", ticket: "BUG-12"}]},
    entry("topo/dims 2"; "pass") + {cases: 1, rules: ["MPI-5.0 8.5.1: grids", "MPI-5.0 8.8.1: rounds"],
        by_case: [fared("pass"; [0]; ["square"]), fared("skip"; [1]; ["persistent"])],
        skipped_cases: [{case: "persistent", text: "MPI_Neighbor_allgather_init needs MPI 4.0"}],
        advisories: [{case: "square", rule: "MPI-5.0 8.5.2: balance", text: "it is lopsided"}]}
] as $entries
| {format: 1, started: "2026-01-02T03:04:05+0000", selected: [$entries[].id],
    library: {name: "Mock", version: (if $old then "1" else "2" end), standard: "3.1", held_to: "4.0"},
    environment: {MPIR_CVAR_X: "on"}, settings: ["A=1,2"]},
$entries[]
