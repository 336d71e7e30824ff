badflow 1
# ibv_reg_mr_ex takes an address, or a descriptor with an offset and an iova, and never both.
needs reg_mr_ex, mlx5, dmabuf
vary mask bits = address addr, file fd|fd_offset|iova, nothing none, both addr|fd|fd_offset|iova, \
  no_offset fd|iova, no_iova fd|fd_offset, stray_offset addr|fd_offset

memory = reg_mr backing=dmabuf reg_mask=$bits
when mask=address: expect memory result=ok
when mask=file: expect memory result=ok|eopnotsupp
when mask!=address|file: expect memory result=einval
