badflow 1
# The port of a bond that is set for a QP comes back from a query, and its traffic goes on.
needs devx, lag
vary type = rc, uc, ud, dc, xrc

devx_general general=query_lag
a, b = pair type=$type
query_lag_port a
query_lag_port b
repeat 2
  set = set_lag_port a lag_port=i+1
  query_lag_port a
  devx_query a
end
post_recv b
w = post a
settle
when type!=xrc: expect set result=ok if=model
expect w status=success
