badflow 1
# A QP with a creation flag that suits its type carries traffic.
needs mlx5
vary flag type args = block_self ud create_flags=block_self_mcast_lb, no_flags rc create_flags=none, \
  padding rc create_flags=pci_write_end_padding, credits rc qp_flags=packet_credits, \
  out_of_order rc qp_flags=out_of_order

a, b = pair type=$type $args
seen = query_qp b
r = post_recv b
w = post a
settle
expect seen max_recv_wr=b.max_recv_wr
expect r status=success data=w
