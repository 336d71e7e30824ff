badflow 1
# A QP on an SRQ that goes to ERR says that it will take no more, and leaves the receives to others.
needs srq, async_events, !iwarp
vary cause = modify, fault

shared = create_srq side=peer
a, b = pair srq=shared
c, d = pair srq=shared
mine = reg_mr pd=b
r = post_recv shared
when cause=modify: modify_qp b state=err
when cause=fault: post b sge=mine:mine.end:8
settle
w = post c
settle
expect b event=qp_last_wqe_reached
expect r status=success data=w
expect d event=none
