badflow 1
# A DCT enters the table of QP numbers at RTR, while another thread creates a QP.
needs dc, virtual
vary order args = dct_first "", dct_last "schedule=2"

choose cqe_version_0=yes
open_device
queue = create_cq
target = create_qp type=dct
modify_qp target state=init
parallel $args
  ready = modify_qp target state=rtr
  create_qp cq=queue
end
expect ready result=ok
