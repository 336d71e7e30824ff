badflow 1
# A QP with no send queue, or no receive queue, refuses that work and does the other.
vary missing = max_send_wr, max_recv_wr
needs mlx5

a = create_qp $missing=0
b = create_qp side=peer
connect a b
r1 = post_recv a
r2 = post_recv b
w1 = post a
when missing=max_send_wr: w2 = post b
settle
when missing=max_send_wr: expect w1 result=refused
when missing=max_send_wr: expect r1 data=w2
when missing=max_recv_wr: expect r1 result=refused
when missing=max_recv_wr: expect r2 data=w1
