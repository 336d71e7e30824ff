badflow 1
# A creation whose alloc callback fails gives back what it had, and the next one works.
needs parent_domain, mlx5
vary object need create = cq cq_ex create_cq, qp rc create_qp, srq srq create_srq, \
  xrc_srq xrc "create_srq xrcd=xrc_domain", buffer reg_mr_ex alloc_buf
vary nth = 1, 2
omit object=buffer nth=2
needs $need

when object=xrc_srq: xrc_domain = open_xrcd
parent = parent_domain allocator=own fail_at=$nth domain_flags=pd_context
first = $create pd=parent
second = $create pd=parent
expect first result=refused
expect second result=ok
