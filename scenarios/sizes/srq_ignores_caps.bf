badflow 1
# A QP on an SRQ may ask for any receive queue, since ibv_create_qp(3) ignores those values.
needs rc, srq
vary cap caps = modest max_recv_wr=1, depth max_recv_wr=dev.max_rq_wr+1, sges max_recv_sge=dev.max_recv_sge+100

shared = create_srq
q = create_qp srq=shared $caps
expect q result=ok
