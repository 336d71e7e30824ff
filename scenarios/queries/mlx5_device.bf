badflow 1
# mlx5dv_query_device fills each group that its mask names, as the kernel has it, and no later one.
needs mlx5

all = query_mlx5_device
none = query_mlx5_device query_mask=0
query_mlx5_device query_mask=1
query_mlx5_device query_mask=2
query_mlx5_device query_mask=4
query_mlx5_device query_mask=8
query_mlx5_device query_mask=0x10
query_mlx5_device query_mask=0x20
query_mlx5_device query_mask=0x40
query_mlx5_device query_mask=0x80
query_mlx5_device query_mask=0x100
query_mlx5_device query_mask=0x200
query_mlx5_device query_mask=0x400
query_mlx5_device query_mask=0x800
copies = query_mlx5_device query_mask=0x1000
query_mlx5_device query_mask=0x2000
query_mlx5_device query_mask=0x4000
query_mlx5_device query_mask=0x8000
query_mlx5_device query_mask=0x10000
expect none mlx5_comp_mask=0
expect all mlx5_flags=cqe_v1 if=virtual
expect copies mlx5_max_wr_memcpy_length>=dev.max_memcpy
