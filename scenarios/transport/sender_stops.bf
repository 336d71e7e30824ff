badflow 1
# A sender that stops in the middle of a long message costs an SRQ one receive at most.
needs rc, srq, !iwarp
vary how = err, reset, bad_second_sge

shared = create_srq side=peer
a, b = pair srq=shared
post_recv shared len=256k
spare = post_recv shared len=256k
mine = reg_mr pd=a len=128k
when how=err|reset: post a len=256k
when how=err|reset: modify_qp a state=$how
when how=bad_second_sge: post a sge=mine:0:128k sge=mine:0:128k:mine.lkey+0x5500
settle
modify_qp b state=err
settle
expect spare completions=0 unchanged=yes
