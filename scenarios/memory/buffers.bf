badflow 1
# A buffer of the library is registered in its own PD and within its bounds, and then carries traffic.
needs reg_mr_ex, mlx5, loopback
vary source args = library "", callback allocator=own
vary way form = buf verb=buf, ex verb=ex, plain verb=plain

a, b = pair
parent = parent_domain pd=b $args
other = alloc_pd
spare = alloc_buf pd=parent
buffer = alloc_buf pd=parent len=64k
destroy spare
theirs = reg_mr buf=buffer offset=64k-800 len=800 $form
when way!=plain: beyond = reg_mr buf=buffer offset=64k-799 len=800 $form
when way!=plain: before = reg_mr buf=buffer offset=-1 len=8 $form
when way!=plain: foreign = reg_mr buf=buffer len=8 pd=other $form
when way=ex: without_address = reg_mr buf=buffer len=8 reg_mask=buf
when way=ex: with_file = reg_mr buf=buffer len=8 reg_mask=buf|addr|fd
descriptor = export_fd buffer
w = post a op=write len=100 remote=theirs:700
settle
expect w status=success data=w
expect descriptor result=enodata
when way!=plain: expect beyond result=einval
when way!=plain: expect before result=einval
when way!=plain: expect foreign result=einval
when way=ex: expect without_address result=einval
when way=ex: expect with_file result=einval
