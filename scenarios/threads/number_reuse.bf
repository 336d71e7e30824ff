badflow 1
# A QP works that one thread has created while another was destroying the last of its number.
vary schedule = 1..8

queue = create_cq
old = create_qp cq=queue
parallel schedule=$schedule switches=2
  destroy old
  a = create_qp cq=queue
end
b = create_qp side=peer
connect a b
r = post_recv a
w = post b
settle
expect r status=success data=w
