badflow 1
# A DevX CQ cannot be destroyed under its QP, and works on after the refusal.
needs devx
vary size = 64, 128

queue = create_cq via=devx cqe_size=$size
a, b = pair type=devx cq=queue
refusal = destroy queue
w = post a op=write
settle
expect refusal result=refused
expect w status=success
