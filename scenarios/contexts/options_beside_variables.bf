badflow 1
# A QP's own options and those of its context's variables and UARs all hold together.
needs virtual, mlx5
vary options args = credits "qp_flags=packet_credits scatter=on create_flags=pci_write_end_padding", \
  pipelining "qp_flags=packet_credits|sig_pipelining scatter=off"
vary static = no, yes

choose static_uars=$static
open_device env_qp_signature=yes env_srq_signature=yes env_cqe_size=128 env_single_threaded=yes
thread = alloc_td
parent = parent_domain td=thread allocator=own
a, b = pair type=rc pd=parent sig_all=yes $args
r = post_recv b len=24
w = post a len=24 flags=none
fetched = post a op=read len=24 flags=none
settle
expect r status=success data=w
expect w status=success
expect fetched status=success data=fetched
