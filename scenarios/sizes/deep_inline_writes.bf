badflow 1
# Inline writes make each of EFA's WQEs twice as long, so its ring may hold only half as many.
needs inline_write
vary share depth = half dev.max_qp_wr/2, all dev.max_qp_wr-1

control, its_peer = pair qp_flags=inline_write
expect control state=rts
a, b = pair qp_flags=inline_write max_send_wr=$depth
when share=half: expect a state=rts
