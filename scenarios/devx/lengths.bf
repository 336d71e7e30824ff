badflow 1
# Every call that passes a command keeps to the lengths that it is given, and reports a refusal.
needs devx, virtual, srq
vary call statement = general "devx_general general=query_caps", create "create_devx devx_object=flow_counter", \
  obj_query "devx_query raw", obj_modify "devx_modify raw", qp_query "devx_query a", qp_modify "devx_modify a", \
  cq_query "devx_query q", cq_modify "devx_modify q", srq_query "devx_query s", srq_modify "devx_modify s"

raw = create_devx devx_object=cq
q = create_cq
s = create_srq
a, b = pair
good = $statement
longest = $statement in_len=65535 out_len=65535
$statement in_len=16 out_len=16
no_header = $statement in_len=15
no_room = $statement out_len=15
long_in = $statement in_len=65536+272
long_out = $statement out_len=65536+272
other_call = $statement devx_fault=call
when call!=general|create: other_object = $statement devx_fault=number
by_firmware = $statement devx_fault=op_mod
expect good result=ok firmware_status=0
expect longest result=ok answer_len=65535
expect no_header result=einval
expect no_room result=einval
expect long_in result=refused
expect long_out result=refused
expect other_call result=einval
when call!=general|create: expect other_object result=einval
expect by_firmware result=eremoteio firmware_status!=0
