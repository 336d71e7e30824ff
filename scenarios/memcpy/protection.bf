badflow 1
# Both ends of a memcpy need a live key of the QP's PD, and its destination needs local_write.
needs memcpy
vary end = from, to
vary fault args = none "pd=a", foreign "pd=other", read_only "pd=a access=none", stale "pd=a"
when end=to fault=foreign: mirrors test_dma_memcpy_different_pd_bad_flow
when end=to fault=read_only: mirrors test_dma_memcpy_protection_bad_flow

a, b = pair
other = alloc_pd
post_memcpy a len=8
settle
memory = reg_mr $args
when fault=stale: destroy memory
copy = post_memcpy a len=128 $end=memory:0
later = post_memcpy a
settle
when fault=none: expect copy status=success data=copy
when fault=read_only end=from: expect copy status=success data=copy
when fault=read_only end=to: expect copy status=loc_prot_err unchanged=yes
when fault=foreign|stale: expect copy status=loc_prot_err unchanged=yes
when fault=foreign|stale: expect later status=wr_flush_err
