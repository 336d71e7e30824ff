badflow 1
# A command with a wrong field is refused, and leaves nothing behind.
needs devx, exclusive
vary fault create field value = cq_short "create_cq via=devx" length 16, cq_opcode "create_cq via=devx" opcode 0x401, \
  cq_larger "create_cq via=devx" log_size 20, cq_entry "create_cq via=devx" cqe_size 7, \
  cq_umem "create_cq via=devx" umem_id 0xffffff, cq_eq "create_cq via=devx" eqn 0xffffff, \
  cq_uar "create_cq via=devx" uar_page 0xffffff, cq_doorbell "create_cq via=devx" doorbell_offset 0x100000, \
  qp_short "create_qp type=devx" length 16, qp_larger "create_qp type=devx" log_size 15, \
  qp_rq "create_qp type=devx" log_rq_size 15, qp_service "create_qp type=devx" service_type 0xee, \
  qp_pd "create_qp type=devx" pd 0xffffff, qp_cq "create_qp type=devx" cqn 0xffffff, \
  qp_umem "create_qp type=devx" umem_id 0xffffff, qp_uar "create_qp type=devx" uar_page 0xffffff

bad = $create command_field=$field command_value=$value
good = $create
expect bad result=refused
expect good result=ok
