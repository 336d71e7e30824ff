badflow 1
# Axes that every motif may use. Each gets a new value for every line that names it.
vary maybe = no, yes

# What to add to a limit.
vary around = -1, +0, +1
vary or_over = +0, +1
vary seldom_over weight = +0 2, +1 1

# Options of a request, and of a batch.
vary is_split split weight = no "" 2, yes sges=2 1
vary is_aborted finish weight needs = no "" 2 "", yes finish=abort 1 wr_api

# Options of a CQ.
vary cqe = 1, 2, 3, 4, 7, 8, 16, 32
vary is_sized cq_size weight = no "" 2, yes cqe=$cqe 1
vary cq_form cq_kind weight needs = plain "" 1 "", extended via=ex 2 cq_ex, wide cqe_size=128 1 mlx5

# Options of a pair.
vary send_wr = 1, 2, 3, 4, 8
vary recv_wr = 1, 2, 3, 4, 8
vary is_send_short send_depth = no "", yes max_send_wr=$send_wr
vary is_recv_short recv_depth = no "", yes max_recv_wr=$recv_wr
vary scatters scatter weight needs = no "" 2 "", yes scatter=on 1 scatter_to_cqe
vary shares_q peer_cq = no "", yes peer_cq=q

# Any way to spread a pair over the CQs `q` and `r`.
vary q_or_r = q, r
vary recv_to any_recv_cq = send_cq "", q recv_cq=q, r recv_cq=r
vary peer_to any_peer_cq weight = own "" 2, q peer_cq=q 1, r peer_cq=r 1

# A signature, and the length in memory of whole blocks if the guess at their signature is right.
vary signed signature = \
	memory "mem_sig=$sig block=$block",
	wire "wire_sig=$sig block=$block",
	both "mem_sig=$sig wire_sig=$sig block=$block",
	converted "mem_sig=$sig wire_sig=crc32 block=$block"
vary signed_len weight = $block 1, $block+4 1, $block+8 2, 1024 1, 1032 1, 1040 1
