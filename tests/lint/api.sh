#!/usr/bin/env bash
# Every name in the headers of rdma-core 65 is reached, or left out with a reason.
. "$(dirname "$0")/../lib/check.sh"

prefix=${BADFLOW_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/badflow}/rdma-core-65
if [ ! -e "$prefix/include/infiniband/verbs.h" ] && ! command -v micromamba >/dev/null; then
	skip "the table of the API" "it takes 65's headers from conda-forge, and micromamba is not installed"
	exit
fi
[ -e "$prefix/include/infiniband/verbs.h" ] ||
	check "conda-forge has rdma-core 65" micromamba create -qy -p "$prefix" -c conda-forge rdma-core=65.0

# With one pattern less and one that fits nothing, a single run shows both kinds of failure too.
sed 's/\.\*vfio\.\*/no_such_name/' "$root/scripts/api-left-out.list" >list
"$root/scripts/api-table" "$prefix" list >table 2>errors
check "a gap in the list fails the table" test $? = 1
check "a name that has lost its reason is unexplained" grep -q 'mlx5dv_get_vfio_device_list.unexplained' table
check "no other name is" exits 1 grep -v vfio <(grep unexplained table)
check "only the pattern that fits nothing is reported" diff errors <(echo "api-table: list: no_such_name explains no row")
