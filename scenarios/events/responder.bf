badflow 1
# A request that the responder must refuse raises an event there and puts its QP in ERR.
needs rc, async_events, !iwarp
vary fault need args event = rkey write "op=write remote=theirs:theirs.end" qp_access_err, \
  read read "op=read remote=theirs:theirs.end" qp_access_err, \
  misaligned mlx5 "op=fetch_add remote=theirs:1" qp_req_err
vary held = 0, 2
needs $need

a, b = pair
theirs = reg_mr pd=b
repeat $held: r = post_recv b
post a $args
settle
expect b event=qp_access_err|$event state=err
expect b event=$event if=model
when held=2: expect r status=wr_flush_err
expect a event=none
