badflow 1
# A window binds only where it, its MR and the QP share a PD.
vary kind need api = one mw1 bind_mw, two mw2 post_send, two_wr mw2 wr
vary odd mw_pd mr_pd = none b b, window other b, region b other, qp other other
needs $need
when kind=two_wr: needs wr_api

a, b = pair
other = alloc_pd side=peer
memory = reg_mr pd=$mr_pd
when kind=one: window = alloc_mw pd=$mw_pd mw_type=1
when kind!=one: window = alloc_mw pd=$mw_pd mw_type=2
bind = post_bind b api=$api mw=window mr=memory len=128
settle
when odd=none: expect bind status=success
when odd=qp: expect bind status=mw_bind_err
when odd=window|region kind=one: expect bind result=eperm
when odd=window kind!=one: expect bind status=mw_bind_err
when odd=region kind!=one: expect bind completions=1
