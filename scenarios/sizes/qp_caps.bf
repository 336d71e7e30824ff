badflow 1
# A QP is created with at least the caps that it asks for, and not above the device's limits.
vary type = reliable, ud
vary cap limit = max_send_wr dev.max_qp_wr, max_recv_wr dev.max_rq_wr, max_send_sge dev.max_send_sge, \
  max_recv_sge dev.max_recv_sge, max_inline dev.max_inline
vary size = one, three, far_over, most
vary via = plain, ex

when size=one: q = create_qp type=$type via=$via $cap=1
when size=three: q = create_qp type=$type via=$via $cap=$limit/2+1
when size=far_over: q = create_qp type=$type via=$via $cap=$limit*4+1024
when size=most: q = create_qp type=$type via=$via $cap=2^32-1
when size=one: expect q result=ok $cap>=1
when size=three cap!=max_send_wr|max_recv_wr: expect q result=ok $cap>=$limit/2+1
when size=three cap=max_send_wr|max_recv_wr: expect q result=ok|einval|enomem
when size=far_over|most: expect q result=refused
