badflow 1
# No async event is lost, however many wait to be read.
needs srq, async_events, model, !efa
vary count = 2, 1100

shared = create_srq
queue = create_cq
repeat $count
  q = create_qp srq=shared cq=queue max_send_wr=1
  modify_qp q state=init
  modify_qp q state=err
end
settle
expect q event=qp_last_wqe_reached
