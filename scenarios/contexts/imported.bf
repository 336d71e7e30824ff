badflow 1
# An imported context carries traffic and events, whether or not its original is still open.
needs mlx5
vary original = open, closed

c = open_device
d = import_device
when original=closed: destroy c
a, b = pair
r = post_recv b
w = post a
y = reg_mr pd=b
bad = post a op=write remote=y:0:y.rkey+1
settle
expect r data=w
expect bad status=rem_access_err
expect b event=qp_access_err
