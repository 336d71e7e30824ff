badflow 1
# A DC target whose step to RTR fails takes it later, with its ECE options.
needs model, dc, ece
vary version = no, yes
when version=yes: needs virtual

choose cqe_version_0=$version
open_device
a, b = pair type=dc peer_state=init
set_ece b ece=0x10000001
choose fail_command=1
refused = modify_qp b state=rtr
modify_qp b state=rtr
agreed = query_ece b
query_qp_data_in_order b
r = post_recv b
w = post a
settle
expect refused result=refused
expect agreed ece=0x10000001
expect r status=success data=w
