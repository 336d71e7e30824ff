badflow 1
# A resize to nothing or beyond the device's limit is refused, and the CQ keeps its completions.
needs rc, resize_cq
vary size cqe = zero 0, huge dev.max_cqe+1

queue = create_cq cqe=7
a, b = pair cq=queue
kept = post a op=write
settle poll=no
resized = resize_cq queue cqe=$cqe
later = post a op=write
settle
expect resized result=refused
expect kept status=success
expect later status=success
