badflow 1
# A creation that fails at any of its steps takes no reference from its parent domain, and leaves none.
needs parent_domain, model
vary object create = cq create_cq, qp "create_qp cq=queue"
vary what = command, alloc, mmap
vary nth = 1..4
omit what=command nth!=1
when what=mmap: needs efa

queue = create_cq
inner = alloc_pd
unshared = alloc_td
parent = parent_domain pd=inner td=unshared
kept = $create pd=parent
choose fail_$what=$nth
made = $create pd=parent
choose fail_$what=0
early = destroy parent
expect early result=refused
