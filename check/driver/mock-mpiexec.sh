#!/bin/sh
# Stands in for a launcher: notes its arguments, drops all before the first path and runs the rest.
case " $* " in *" --version ")
    echo "${MOCK_VERSION:-a mock launcher}"
    exit
    ;;
esac
{
    printf '[%s]' "$@"
    echo
} >>"$NOTES/launches"
while [ $# -gt 0 ]; do
    case $1 in ./* | /*) exec "$@" ;; esac
    shift
done
exit 2
