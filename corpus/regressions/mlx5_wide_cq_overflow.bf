badflow 1
# A new CQ whose 128-byte entries would take 2^31 bytes is refused without an overflow.
needs mlx5

queue = create_cq cqe_size=128 cqe=2^23
expect queue result=refused
