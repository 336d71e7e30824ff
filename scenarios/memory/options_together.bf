badflow 1
# An MR that is registered with several options has each of them: its address, its offset and its rights.
needs model, write, read
vary options need args = plain "" verb=iova2, dmabuf dmabuf backing=dmabuf, ex reg_mr_ex verb=ex, \
  ex_dmabuf "reg_mr_ex, dmabuf" "verb=ex backing=dmabuf", handle "mlx5, reg_mr_ex" dmah=hints, \
  handle_dmabuf "mlx5, reg_mr_ex, dmabuf" "verb=ex backing=dmabuf dmah=hints"
needs $need

a, b = pair
when options=handle|handle_dmabuf: hints = alloc_dmah side=peer ph=2 cpu_id=0 mem_type=persistent
theirs = reg_mr pd=b len=512 offset=4096 iova=0x7000000 access=local_write|remote_write|relaxed_ordering $args
w = post a op=write remote=theirs:128
settle
forbidden = post a op=read remote=theirs:128
settle
expect w status=success data=w
expect forbidden status!=success
