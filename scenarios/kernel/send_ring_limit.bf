badflow 1
# EFA's deepest send queue is what both its limit on requests and its room for a ring allow.
needs model, efa
vary llq depth = exact 4096, half 2048, double 4096
when llq!=exact: needs virtual

choose llq=$llq
open_device
query_device_ex
deepest = create_qp max_send_wr=$depth
deeper = create_qp max_send_wr=$depth+1
expect deepest result=ok max_send_wr=$depth
expect deeper result=refused
