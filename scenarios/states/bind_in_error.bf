badflow 1
# A bind on a QP in ERR is flushed, and opens no window.
needs rc, !iwarp
vary kind need type api = one mw1 1 bind_mw, two mw2 2 post_send, two_wr mw2 2 wr
vary state = rts, err
needs $need
when kind=two_wr: needs wr_api

a, b = pair
c, d = pair
memory = reg_mr pd=b
window = alloc_mw pd=b mw_type=$type
when state=err: modify_qp b state=err
bind = post_bind b api=$api mw=window mr=memory
settle
when state=rts: w = post a op=write remote=window:0
when state=err: w = post c op=write remote=memory:0:window.rkey
settle
when state=rts: expect bind status=success
when state=rts: expect w status=success data=w
when state=err: expect bind status=wr_flush_err
when state=err: expect w status=rem_access_err unchanged=yes
