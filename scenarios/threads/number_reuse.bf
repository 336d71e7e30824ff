badflow 1
# A QP works that one thread has created while another was destroying the last of its number.
vary made = before, in_thread
vary schedule = 1..8

choose reuse_qpn=yes
queue = create_cq
when made=before: old = create_qp cq=queue
parallel schedule=$schedule switches=2 free_runs=2
  thread
    when made=in_thread: old = create_qp cq=queue
    destroy old
  end
  a = create_qp cq=queue
end
b = create_qp side=peer
connect a b
r = post_recv a
w = post b
settle
expect r status=success data=w
