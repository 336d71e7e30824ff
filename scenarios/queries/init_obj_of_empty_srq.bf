badflow 1
# An SRQ with room for no receive has one entry, which is both its head and its tail.
needs mlx5, srq, model

shared = create_srq max_wr=0
told = init_obj shared
expect told result=ok
