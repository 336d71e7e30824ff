badflow 1
# Opening and closing another context leaves the queues of the first alone.
vary call need = open_device "", import_device mlx5
needs $need

a, b = pair
r = post_recv b
c = $call
w = post a
d = destroy c
settle
expect d result=ok
expect r data=w
