badflow 1
# EFA's queries of an address handle, an MR, a QP and a CQ fill only the room that they have.
needs efa
vary object create call = ah create_ah query_ah, mr reg_mr query_efa_mr,
	qp "create_qp max_send_wr=100 max_recv_wr=33 max_recv_sge=2" query_efa_qp,
	cq "create_cq cqe=100" query_efa_cq
vary header sizes = ours "", short room=8, 16 room=16, 24 room=24, 36 room=36, longer room=64
omit object=ah|mr header=24|36

x = $create
q = $call x $sizes
when header=short: expect q result=refused
when header=ours|longer object!=mr: expect q result=ok
when header=ours|longer object=mr: expect q result=ok if=virtual
when header=16|24|36: expect q result=ok|einval|eopnotsupp
