badflow 1
# The last-WQE event of an error before a RESET says nothing of the QP after it.
needs srq, atomic

srq1 = create_srq max_wr=1
a, b = pair srq=srq1
repeat 2
  mr1 = reg_mr
  post a op=cmp_swap remote=mr1:0
  post_recv srq1 len=1
  step
  connect a b
  post a
  destroy b
end
