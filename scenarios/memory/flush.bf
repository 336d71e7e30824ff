badflow 1
# A flush needs its right in the MR and at the peer, and a range within the MR. It changes no byte.
needs flush
vary fault start mr_right qp_right = none 0 |flush_global |flush_global, \
  range 193 |flush_global |flush_global, mr_rights 0 "" |flush_global, qp_rights 0 |flush_global ""

a, b = pair access=remote_write$qp_right
theirs = reg_mr pd=b len=256 access=local_write|remote_write$mr_right
w = post a api=wr op=write remote=theirs:0
f = post_flush a remote=theirs:$start
settle
expect w status=success data=w
when fault=none: expect f status=success opcode=flush
when fault!=none: expect f status=rem_access_err|rem_inv_req_err
