badflow 1
# Threads may register and deregister MRs that share pages, and a child then lacks just those that are left.
vary schedule args = in_turn "", reversed "schedule=2"

fork_init early=yes
whole = reg_mr len=16384 iova=0
old = reg_mr over=whole offset=4000 len=200
parallel $args
  destroy old
  reg_mr offset=8 len=5000
  reg_mr offset=24 len=100
end
destroy whole
after = fork
expect after result=ok
