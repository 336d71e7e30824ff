badflow 1
# A receive has only its own SGEs, whatever the one before it in that slot had.
vary queue need = b rc, shared srq
vary list sges = one "sge=far:0:100", empty_first "sge=far:0:0 sge=far:0:100", \
  empty_last "sge=far:0:100 sge=far:200:0", none "sges=0"
omit queue=shared list=empty_first|empty_last
when list=none: needs mlx5
needs $need

when queue=b: a, b = pair max_recv_wr=2 max_recv_sge=3
when queue=shared: shared = create_srq max_wr=1 max_sge=3 side=peer
when queue=shared: a, b = pair srq=shared
far = reg_mr pd=b
repeat 8
  post_recv $queue len=300 sges=3
  post a len=300
  settle query=no
end
r = post_recv $queue $sges
post a len=101
settle
expect r status=loc_len_err unless=iwarp
