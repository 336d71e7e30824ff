badflow 1
# Datagrams by an address with attributes of its own, and an answer by the address of the completion.
weight 3
needs ud
vary level = 0, 1, 7
vary route global = local "", global "grh=yes traffic_class=0xa4 flow_label=0xabcde hop_limit=9"
vary lids bits needs = base "" "", other "path_bits=1 dlid_path_bits=3" infiniband
vary reading how needs = plain "" "", extended "readers=byte_len|qp_num|src_qp|slid|sl|dlid_path_bits" cq_ex
vary answers needs = no "", yes mlx5

q = create_cq $how side=peer
a, b = pair type=ud peer_cq=q
h = create_ah pd=a sl=$level $global $bits
r = post_recv b len=$len+40
post a api=$api ah=h len=$len
settle
when answers=yes: back = create_ah_from_wc r
when answers=yes: post_recv a
when answers=yes: post b ah=back
