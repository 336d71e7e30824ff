badflow 1
# A dma-buf can be registered with relaxed ordering. The kernel refuses the other optional flags there.
needs dmabuf, model
vary flag access = relaxed 0x100000, later 0x1000000

mr = reg_mr backing=dmabuf access=local_write|$access
when flag=relaxed: expect mr result=ok
when flag=later: expect mr result=einval
