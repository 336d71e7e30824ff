badflow 1
# Inline writes make each of EFA's WQEs twice as long, so its ring may hold only half as many.
vary depth = dev.max_qp_wr/2, dev.max_qp_wr-1
a, b = pair qp_flags=inline_write max_send_wr=$depth
