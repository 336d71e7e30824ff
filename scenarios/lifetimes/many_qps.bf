badflow 1
# QPs work as the first ones do when thousands exist, and after one of those has gone.
needs model, mlx5
vary others = 60, 4094

queue = create_cq
repeat $others: idle = create_qp cq=queue max_send_wr=1 max_recv_wr=1
a, b = pair cq=queue
destroy idle
c, d = pair cq=queue
first = post_recv b
second = post_recv d
w = post a
x = post c
settle query=no
expect first status=success data=w
expect second status=success data=x
