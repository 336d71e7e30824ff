badflow 1
# efadv_query_device gives the kernel's limits, for a struct of any size, and clears a longer one.
needs efa
vary room outcome = 32 ok, 24 ok, 28 ok, 64 ok, 16 refused, 0 refused

q = query_efa_device room=$room
expect q result=$outcome
when room=32|24|28|64: expect q efa_max_sq_wr>=dev.max_qp_wr efa_max_rq_sge>=dev.max_recv_sge
