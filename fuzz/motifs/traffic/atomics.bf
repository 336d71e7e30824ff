badflow 1
# Several atomics on one word.
weight 2
needs atomic
vary start = 0, 1, 7
vary compare = 0, 1, 7
vary op = cmp_swap, fetch_add

a, b = pair
y = reg_mr pd=b
fill y:0:8 number=$start
repeat $few: post a api=$api op=$op remote=y:0 compare=$compare swap=9
include pause
