badflow 1
# A destroy clears the place of its QP's number in the table, after another thread's new QP has got that number.
needs efa, virtual

choose reuse_qpn=yes
queue = create_cq
repeat 24
  old = create_qp cq=queue
  parallel schedule=i+1 switches=1
    destroy old
    a = create_qp cq=queue
  end
  b = create_qp side=peer
  connect a b
  post_recv a
  post b
  settle
end
