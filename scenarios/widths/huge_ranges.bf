badflow 1
# A window of exactly 2 GiB, and a list of more than 4 GiB, reach their last byte and no further.
needs mlx5, virtual
vary kind need = window mw2, list mkey
needs $need

a, b = pair scatter=off
memory = reg_mr pd=b len=2^31
when kind=window: region = alloc_mw pd=b
when kind=window: made = post_bind b mw=region mr=memory
when kind=list: region = create_mkey pd=b
when kind=list: made = post_mkey b mkey=region sge=memory:0:2^31-1 sge=memory:0:2^31-1 sge=memory:0:64
settle
last = post a op=write len=8 remote=region:region.len-8
beyond = post a op=write len=1 remote=region:region.len
settle
expect made status=success
expect last status=success
expect beyond status=rem_access_err
