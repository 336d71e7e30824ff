badflow 1
# EFA's queries of queues follow each option of the QP and of its context.
needs efa, virtual, hints
vary context choices = usual eager=no, batch tx_batch=7, long_batch tx_batch=200, no_batch "tx_batch=1 min_sq_shift=2", \
  placed "ring_offset=3 long_ids=yes sub_cqs=1", room llq=double

choose $choices
open_device
events = create_channel
queue = create_cq channel=events cqe=100
query_efa_cq queue
narrow = create_qp cq=queue max_send_wr=100 max_recv_wr=33 max_recv_sge=3
wide = create_qp cq=queue max_inline=33 max_send_wr=1
writer = create_qp cq=queue qp_flags=inline_write max_inline=8 max_send_wr=200
datagram = create_qp cq=queue type=ud max_inline=80 max_recv_sge=1
query_efa_qp narrow
query_efa_qp wide
query_efa_qp writer
last = query_efa_qp datagram
query_qp wide
get_max_sq_depth max_inline=32
get_max_sq_depth max_inline=33
expect last result=ok
