badflow 1
# An interleaved mkey skips as many bytes as it says, or is refused.
needs mlx5, mkey

a, b = pair scatter=off
mr = reg_mr len=128k
key = create_mkey
post_mkey a mkey=key layout=interleaved sge=mr:0:64 skip=64k rounds=2
settle
post a op=read sge=key:0:128
