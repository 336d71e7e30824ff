badflow 1
# After ibv_fork_init a child lacks exactly the pages that MRs touch, however these share pages and in whatever order they go.
vary shape first second = same_page "offset=8 len=8" "offset=64 len=8", \
  straddling "offset=4000 len=200" "offset=4300 len=4000", inside "offset=1 len=20000" "offset=8191 len=2", \
  abutting "offset=100 len=4096" "offset=4196 len=4096", twice "offset=4095 len=4098" "offset=4095 len=4098"
vary order early late = first one two, second two one

fork_init early=yes
whole = reg_mr len=24576 iova=0
one = reg_mr over=whole $first
two = reg_mr over=whole $second
destroy whole
both = fork
destroy $early
fork
destroy $late
none = fork
expect both result=ok
expect none result=ok
