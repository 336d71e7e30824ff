badflow 1
# A QP takes one algorithm of congestion control that its device offers, and then carries traffic.
needs congestion
vary algorithm = dcqcn, ldcp, hc3, dip, none, dcqcn|dip
vary type = rc, ud, xrc
when type=ud: needs ud
when type=xrc: needs xrc

create_qp type=$type congestion=$algorithm
refused = create_qp via=dv unknown=dv_mask
a, b = pair type=$type via=dv
r = post_recv b
w = post a
settle
expect refused result=refused
expect r data=w
