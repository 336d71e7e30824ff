badflow 1
# An on-demand MR carries every kind of request, over its own range or the whole address space.
needs odp
vary kind need args = explicit odp access=local_write|remote_write|remote_read|remote_atomic|on_demand, \
  implicit implicit_odp backing=implicit, implicit_ex reg_mr_ex "backing=implicit verb=ex"
needs $need
when kind=implicit_ex: needs implicit_odp, mlx5

a, b = pair
mine = reg_mr pd=a len=16k $args
theirs = reg_mr pd=b len=16k $args
r = post_recv b sge=theirs:0:5000
s = post a sge=mine:0:5000
w = post a op=write sge=mine:5000:100 remote=theirs:8190
d = post a op=read sge=mine:12000:1000 remote=theirs:12000
settle
expect r status=success data=s
expect w status=success data=w
expect d status=success data=d
