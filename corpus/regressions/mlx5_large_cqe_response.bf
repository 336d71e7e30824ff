badflow 1
# A response that travels in a 128-byte CQE arrives whole.
needs mlx5, scatter_to_cqe

queue = create_cq cqe_size=128
a, b = pair cq=queue sig_all=yes
post a op=fetch_add
