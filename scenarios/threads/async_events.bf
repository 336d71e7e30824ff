badflow 1
# One thread may acknowledge an async event, and another then destroy its object.
needs async_events, srq, virtual
vary object event = qp qp_last_wqe_reached, srq srq_limit_reached, cq cq_err

when object=qp: shared = create_srq
when object=qp: subject = create_qp srq=shared
when object=qp: modify_qp subject state=init
when object=qp: modify_qp subject state=err
when object=srq: subject = create_srq side=peer
when object=srq: b, a = pair srq=subject
when object=srq: repeat 2: post_recv subject
when object=srq: modify_srq subject limit=2
when object=srq: post b
when object=cq: subject = create_cq cqe=1
when object=cq: a, b = pair cq=subject
when object=cq: repeat 8: post a op=write
parallel
  thread
    step
    get_async_events
  end
  thread
    when object!=qp: destroy a
    gone = destroy subject
  end
end
expect gone result=ok
