badflow 1
# ibv_bind_mw may refuse a window and an MR with two handles of one PD.
pd1 = alloc_pd
pd2 = import_pd pd1
a, b = pair pd=pd2
mr1 = reg_mr pd=pd1
mw1 = alloc_mw mw_type=1 pd=pd2
post_bind a mw=mw1 mr=mr1
