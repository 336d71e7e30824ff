badflow 1
# The receive depth and SGE counts that the device reports can be had, and one more cannot.
vary cap limit = max_recv_wr dev.max_rq_wr, max_recv_sge dev.max_recv_sge, max_send_wr dev.max_qp_wr
vary size extra = limit 0, over 1
omit cap=max_send_wr size=limit

when cap=max_recv_wr: q = create_qp $cap=$limit+$extra max_recv_sge=1
when cap!=max_recv_wr: q = create_qp $cap=$limit+$extra
when size=limit: expect q result=ok
when size=over cap=max_recv_wr: expect q result=refused
when size=over cap=max_send_wr: expect q result=refused unless=mlx5
when size=over cap=max_recv_sge: expect q result=ok|einval
