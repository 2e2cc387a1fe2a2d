#!/usr/bin/env bats
# shellcheck disable=SC2016
# Several nodes, under mocks of the launcher and of Slurm. .ci/slurm uses the real one.

load helpers

TEMPLATE=--mpiexec="$MOCK {np} {hosts}"

two_nodes() {
    lines hosts a:2 'b slots=2'
}

# The launcher's words before the shell that announces the start.
placed() {
    is "$(sed 's|\[/bin/sh\].*||' "$NOTES/launches" | paste -sd ' ' -)" "$*"
}

# A job with the nodes n1 and n2, whose srun is the mock launcher.
in_allocation() {
    program "$NOTES/bin/scontrol" 'echo n1; echo n2'
    program "$NOTES/bin/scancel" 'echo "$*" >>"$NOTES/cancelled"'
    program "$NOTES/bin/srun" "SLURM_STEP_ID=5 exec $MOCK \"\$@\""
    export PATH=$NOTES/bin:$PATH SLURM_JOB_ID=7 SLURM_JOB_NODELIST='n[1-2]' \
        SLURM_JOB_CPUS_PER_NODE='2(x2)'
}

@test "by default ranks span nodes in blocks, and the record says where" {
    two_nodes
    passing t
    list 't 1' 't 2' 't 3' 't 7'
    drive 0 --hostfile hosts "$TEMPLATE"
    placed '[1][a:1] [2][a:1,b:1] [3][a:2,b:1] [7][a:4,b:3]'
    is "$(field '[.placement, .nodes, .output]' 't 3')" '["blocks",["a:2","b:1"]," No Errors\n"]'
    is "$(header .nodes)" '[{"name":"a","cpus":2},{"name":"b","cpus":2}]'
}

@test "placement is a dimension, and what cannot be placed is skipped with the reason" {
    two_nodes
    passing t
    list 't 2' 't 3' 't 4 spawns:1'
    drive 0 --hostfile hosts "$TEMPLATE" --placement one-node,per-node
    verdicts pass pass pass skip skip skip
    placed '[2][a:2] [2][a:1,b:1] [3][a:3]'
    has "$(field .reason 't 3 with per-node')" "needs 3 nodes"
    drive 2 --hostfile hosts "$TEMPLATE" --placement diagonal
    drive 2 --placement one-node
    drive 2 --hostfile hosts
    has "$ERR" "give a template"
}

@test "entries run side by side on free CPUs only" {
    two_nodes
    program t "$AWAIT" ': >"$NOTES/$1"' 'await 1; await 2' "$PASS"
    program last '[ -e "$NOTES/2" ] && echo " No Errors"'
    list 't 2 arg=1' 't 2 arg=2' 'last 4'
    drive 0 --hostfile hosts "$TEMPLATE" --placement one-node -j 9
    is "$(field '.nodes[0]' 't 2 arg=1') $(field '.nodes[0]' 't 2 arg=2')" "a:2 b:2"
}

@test "host files of PBS, Hydra and Open MPI read alike, and a mistake is named" {
    passing t
    list 't 4'
    printf 'a\r\na\r\nb # two\r\nb\r\n' >pbs
    lines ompi 'a slots=2 max_slots=4' 'b 2'
    for file in pbs ompi; do
        drive 0 --hostfile $file "$TEMPLATE"
        is "$(header '[.nodes[].cpus]')" '[2,2]'
    done
    for line in 'b:many' '-oProxyCommand=x' 'b slots' 'a,b'; do
        lines hosts a "$line"
        drive 2 --hostfile hosts "$TEMPLATE"
        has "$ERR" "hosts:2: error: expected HOST"
    done
}

@test "a template needs no host file" {
    passing t
    list 't 3 timeLimit=9'
    drive 0 --mpiexec "$MOCK -np={np} -N {nodecount} -t {limit}"
    launched '[-np=3][-N][1][-t][9][./t]'
}

@test "time spent waiting for a step does not count against a test" {
    two_nodes
    passing t
    program slow '[ "$1" = --version ] || sleep 3' "exec $MOCK \"\$@\""
    list 't 1 timeLimit=2'
    drive 0 --hostfile hosts --mpiexec "./slow {np}"
    is "$(field '.seconds < 2.5')" true
}

@test "nor does it if the step starts and ends while the driver looks elsewhere" {
    two_nodes
    passing t
    program slow "[ \"\$1\" != --version ] || exec $MOCK --version" 'touch "$NOTES/queued"' \
        'until [ -e "$NOTES/granted" ]; do sleep 0.05; done' "$MOCK \"\$@\"" 'touch "$NOTES/ended"'
    list 't 1'
    start --hostfile hosts --mpiexec "./slow {np}"
    eventually test -e "$NOTES/queued"
    kill -STOP "$DRIVER"
    sleep 3
    touch "$NOTES/granted"
    eventually test -e "$NOTES/ended"
    sleep 0.5
    kill -CONT "$DRIVER"
    finish 0
    is "$(field '.seconds < 2.5')" true
}

@test "in an allocation srun gets exact steps, and one that times out is cancelled" {
    in_allocation
    program t "$HANG"
    list 't 1 timeLimit=1'
    drive 1 --mpiexec srun --no-rerun
    verdicts timeout
    has "$(<"$NOTES/launches")" '[--kill-on-bad-exit=1][-n][1][--exact]' '[--nodes=1][--nodelist=n1]'
    is "$(<"$NOTES/cancelled")" "--signal=KILL 7.5"
    none_survive
}

@test "the step that the driver itself runs in is never cancelled" {
    in_allocation
    program t "$HANG"
    list 't 1 timeLimit=1'
    SLURM_STEP_ID=5 drive 1 --mpiexec srun --no-rerun
    has "$(<"$NOTES/launches")" '[--overlap]'
    [ ! -e "$NOTES/cancelled" ]
}

@test "a lost node is no verdict on a test: the run stops in Slurm's words, and resumes" {
    in_allocation
    passing a c
    program b 'echo "srun: error: Node failure on n2"' "$HANG"
    list a b c
    drive 1 --mpiexec srun
    verdicts pass not-run not-run
    has "$ERR" "srun: error: Node failure on n2; --resume runs the rest"
    passing b
    drive 0 --mpiexec srun --resume
    traced a b c
}

@test "one who places ranks by the launcher's means keeps doing so in an allocation" {
    in_allocation
    passing t
    list 't 2'
    drive 0 --mpiexec 'srun -N 1'
    drive 0 --mpiexec srun --placement launcher
    launched '[-N][1][--kill-on-bad-exit=1][-n][2][./t]' '[--kill-on-bad-exit=1][-n][2][./t]'
}
