badflow 1
# An object whose destroy the kernel has refused still holds its parent domain.
needs parent_domain, virtual
vary object create = cq create_cq, qp "create_qp cq=queue"

queue = create_cq
unshared = alloc_td
parent = parent_domain td=unshared
made = $create pd=parent
choose fail_destroy=1
first = destroy made
early = destroy parent
second = destroy made
last = destroy parent
expect first result=refused
expect early result=refused
expect second result=ok
expect last result=ok
