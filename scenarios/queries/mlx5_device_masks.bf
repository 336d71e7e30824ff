badflow 1
# mlx5dv_query_device returns no bit that it does not know, and fills neighbouring groups together.
needs model, mlx5

repeat 4: unknown = query_mlx5_device query_mask=i*2^31+2^24
top = query_mlx5_device query_mask=2^63
repeat 16: mixed = query_mlx5_device query_mask=i*0x11111+2^40
expect unknown result=ok mlx5_comp_mask=0
expect top result=ok mlx5_comp_mask=0
expect mixed result=ok mlx5_comp_mask<2^24
