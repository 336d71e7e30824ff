badflow 1
# Two pairs on one CQ, whose numbers, keys and handles are large or far apart.
weight 3
needs virtual
vary number = 0xffd, 0xfffc, 0x7ffffd, 0xfffffb
vary step weight = 0 3, 0x400 1, 0x1000 2, 0x10000 1
vary more value = distinct_rkeys yes, rereg_new_keys yes, next_key_tag 0xfe, first_handle 0x7ffffffd

choose next_number=$number number_step=$step $more=$value
q = create_cq cqe=256 $cq_kind
c, d = pair cq=q peer_cq=q
a, b = pair cq=q
post_recv d
post c
include traffic
