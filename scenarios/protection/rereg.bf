badflow 1
# After a re-registration, only the MR's new range, rights and PD count.
needs rereg_mr, write
vary change args = same "access=local_write|remote_write", rights "access=local_write", shorter "len=64", \
  moved "offset=128 len=256", domain "pd=other"
vary start = 0, 200

a, b = pair
other = alloc_pd side=peer
theirs = reg_mr pd=b
again = rereg_mr theirs $args
w = post a op=write len=32 remote=theirs:$start
settle
expect again result=ok
when change=same|moved: expect w status=success data=w
when change=shorter start=0: expect w status=success data=w
when change=shorter start=200: expect w status=rem_access_err unchanged=yes
when change=rights|domain: expect w status=rem_access_err unchanged=yes
