badflow 1
# A RESET while a single-threaded CQ's session is at the QP's completion leaves its queue as deep as it was.
needs efa, cq_ex

queue = create_cq cq_flags=single_threaded side=peer
a, b = pair peer_cq=queue
post_recv b
post a
start_poll queue
modify_qp b state=reset
end_poll queue
modify_qp b state=init
repeat b.max_recv_wr+1: post_recv b
