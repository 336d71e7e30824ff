badflow 1
# A destroyed QP's completion is not credited to a shallower QP that has got its number.
needs efa, virtual

choose reuse_qpn=yes
open_device
a, b = pair max_recv_wr=32
post_recv b
post a
settle poll=no
destroy b
create_qp max_recv_wr=16
